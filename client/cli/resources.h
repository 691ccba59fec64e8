/* A source's resources with their columns, which `columns` shows and `snapshot` saves. */
#ifndef ASSAY_RESOURCES_H
#define ASSAY_RESOURCES_H

#include "client/cli/json.h"
#include "client/cli/workspace.h"

#include <stdio.h>

/* Those that the operands and --resource name, or else all. NULL, with the cause reported, on
 * failure. The caller frees the reply. */
Assay__V1__ListResourcesResponse *assay_resources_list(assay_cli *cli,
                                                       const assay_workspace *workspace);

/* As a schema snapshot. */
void assay_resources_write(assay_cli *cli, const Assay__V1__ListResourcesResponse *listing,
                           FILE *stream);

/* One column of such a snapshot, as a value. */
void assay_resources_put_column(yajl_gen json, const Assay__V1__Column *column);

#endif

/* A compiled project as a folder: a file for each table and audit, and manifest.json. */
#ifndef ASSAY_MANIFEST_H
#define ASSAY_MANIFEST_H

#include "client/cli/findings.h"
#include "client/cli/folder.h"

/* Writes the queries of `project` into the folder `output`, and removes those of an earlier
 * manifest that are gone. False after reporting why not; a refusal changes nothing. */
bool assay_manifest_write(assay_cli *cli, const char *output, const assay_folder *project,
                          const assay_findings *findings);

#endif

/* What `assay diff` prints. */
#ifndef ASSAY_CHANGES_PRINT_H
#define ASSAY_CHANGES_PRINT_H

#include "client/cli/changes.h"
#include "client/cli/findings.h"

/* To standard output, in the command's format, with the issues of the new version. */
void assay_changes_print(assay_cli *cli, assay_changes changes, const assay_findings *findings);

/* One line, which leaves out the product's name. */
const char *assay_change_describe(assay_cli *cli, const assay_change *change);

/* The findings of the new version, with an issue for each breaking change. It borrows from both,
 * and is not to be ended. */
assay_findings assay_changes_as_findings(assay_cli *cli, assay_changes changes,
                                         const assay_findings *findings);

#endif

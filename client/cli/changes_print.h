/* What `assay diff` prints. */
#ifndef ASSAY_CHANGES_PRINT_H
#define ASSAY_CHANGES_PRINT_H

#include "client/cli/changes.h"
#include "client/cli/findings.h"

/* To standard output, in the command's format, with the issues of the new version. */
void assay_changes_print(assay_cli *cli, assay_changes changes, const assay_findings *findings);

#endif

/* What `check` and `compile` share: sending files, and gathering what was found. */
#ifndef ASSAY_CLI_CHECK_H
#define ASSAY_CLI_CHECK_H

#include "client/cli/findings.h"
#include "client/cli/folder.h"

/* Both call Compile if `wants_sql`, and else Check. False after reporting why that failed. Start
 * the findings zeroed, and end them in any case. */
bool assay_check_operands(assay_cli *cli, bool wants_sql, assay_findings *findings);
bool assay_check_folder(assay_cli *cli, const assay_folder *folder, bool wants_sql,
                        assay_findings *findings);

#endif

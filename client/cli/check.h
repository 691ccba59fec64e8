/* What `check` and `compile` share: sending the operands' files, and gathering what was found. */
#ifndef ASSAY_CLI_CHECK_H
#define ASSAY_CLI_CHECK_H

#include "client/cli/findings.h"

/* Calls Compile if `wants_sql`, and else Check. Unless that fails, prints the findings, which are
 * gone once this returns. */
assay_exit assay_check_operands(assay_cli *cli, bool wants_sql,
                                void (*print)(assay_cli *, const assay_findings *));

#endif

/* The local catalog and declarations, sent along so that a daemon judges a change by them. */
#ifndef ASSAY_CLI_SETTINGS_H
#define ASSAY_CLI_SETTINGS_H

#include "client/cli/workspace.h"

/* Adds them to a request that has its documents. What it adds lives in `arena`. Reports its own
 * failure. */
bool assay_settings_attach(assay_cli *cli, const assay_workspace *workspace, assay_arena *arena,
                           Assay__V1__CheckRequest *request);

#endif

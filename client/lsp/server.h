/* The language server, on standard input and output. */
#ifndef ASSAY_LSP_SERVER_H
#define ASSAY_LSP_SERVER_H

#include "client/cli/cli.h"

/* Until the editor says to exit, or leaves. The status is the protocol's: 0 after a shutdown. */
int assay_lsp_serve(assay_cli *cli);

#endif

/* A run's rows, from its engine to a file or to standard output. */
#ifndef ASSAY_TRANSFER_H
#define ASSAY_TRANSFER_H

#include "client/cli/cli.h"
#include "server/rpc/runner.h"

typedef enum {
    ASSAY_AS_TABLE,
    ASSAY_AS_CSV,
    ASSAY_AS_JSONL,
    ASSAY_AS_PARQUET,
} assay_form;

/* By the extension of `path`, which is NULL for a table. Reports its own failure. */
bool assay_form_of(assay_cli *cli, const char *path, assay_form *out);

/* Opens and closes the runner, and prints the counts. A failure is the runner's, as runner.h says,
 * or else has been reported. After a signal to stop, it cleans up and dies of that signal. */
bool assay_transfer(assay_cli *cli, assay_runner *runner, assay_form form, const char *path);

#endif

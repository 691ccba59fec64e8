/* A configuration, and the client that answers for the files under it. */
#ifndef ASSAY_PROJECT_H
#define ASSAY_PROJECT_H

#include "client/cli/cli.h"
#include "client/lib/client.h"
#include "server/config/config.h"

typedef struct {
    assay_client *client;
    assay_config *config; /* Empty if there is no file. */
    bool is_remote;
    char *source; /* The connection that --source stands for, or "". */
} assay_project;

/* The configuration for the files in `folder`, a real path: that of --config, or else the nearest
 * assay.yaml at or above it. NULL if there is none. */
const char *assay_project_find(assay_cli *cli, const char *folder);

/* Follows --server and --source. `config_path` may be NULL. A failure leaves nothing to close. */
bool assay_project_open(assay_cli *cli, const char *config_path, assay_project *out);

/* The same, for a command that has no file in hand. */
bool assay_project_open_here(assay_cli *cli, assay_project *out);

void assay_project_close(assay_project *project);

/* Reports a call that failed, and returns false. */
bool assay_project_fail(assay_cli *cli, const assay_project *project,
                        const assay_client_error *error);

#endif

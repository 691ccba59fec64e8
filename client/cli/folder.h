/* The folder of a model project, and its files as the documents of a request. */
#ifndef ASSAY_CLI_FOLDER_H
#define ASSAY_CLI_FOLDER_H

#include "client/cli/inputs.h"
#include "client/cli/workspace.h"

typedef struct {
    const char *path;   /* A real path. */
    assay_inputs files; /* In the byte order of their names. None if there is no project. */
    assay_str *texts;   /* One for each. */
    assay_map seen;     /* The texts that were read in looking for a project, by their names. */
} assay_folder;

/* Reads the project that `path` is the folder of, or a file of. Any other path gives no files.
 * False after reporting what could not be read. */
bool assay_folder_read(assay_cli *cli, const char *path, assay_folder *out);

/* The same for the folder that holds `path`, whether or not that is one of the project's files. */
bool assay_folder_read_around(assay_cli *cli, const char *path, assay_folder *out);

/* Of a file in the folder: whether it is the project's. */
bool assay_folder_has(const assay_folder *folder, const char *path);

/* Of a file in the folder. It has no `ptr` unless it has been read. */
assay_str assay_folder_text(const assay_folder *folder, const char *path);

/* A request with a document for each file, in their order, and with the source that --source or
 * the configuration chooses. NULL after reporting why not. */
Assay__V1__CheckRequest *assay_folder_request(assay_cli *cli, const assay_folder *folder,
                                              const assay_workspace *workspace);

#endif

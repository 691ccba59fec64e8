/* The files that a command's operands stand for. */
#ifndef ASSAY_INPUTS_H
#define ASSAY_INPUTS_H

#include "client/cli/cli.h"

#include <sys/types.h>

typedef struct assay_input_file {
    const char *path;   /* As the user would write it. NULL for standard input. */
    const char *label;  /* The same as valid UTF-8, or "<stdin>". */
    const char *folder; /* A real path. */
    size_t max_bytes;   /* Its size, or the limit if it is a stream. */
    ino_t inode;
    assay_str text; /* Has a `ptr` if it has been read already. */
    bool is_named;  /* Rather than found in a folder. */
    bool is_stream; /* Such as the shell's <(...). It counts as being in the current folder. */

    /* If set, it is a copy of that file, and is checked as if it were there. */
    const struct assay_input_file *stands_for;
} assay_input_file;

typedef ASSAY_VEC(assay_input_file *) assay_inputs;

/* In the order of the operands, and within a folder in byte order. Each file comes once. */
bool assay_inputs_find(assay_cli *cli, assay_inputs *out);

/* The stem with the first extension of a definition that makes it a file's path. NULL if none does.
 */
char *assay_input_complete(assay_arena *arena, const char *stem);

/* The text goes into `arena`, unless it has been read already. Reports its own failure. */
bool assay_input_read(assay_cli *cli, const assay_input_file *input, assay_arena *arena,
                      assay_str *out);

/* The input's path from `folder`, a real path, as valid UTF-8. */
char *assay_input_name(const assay_input_file *input, assay_arena *arena, const char *folder);

#endif

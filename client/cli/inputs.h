/* The files that a command's operands stand for. */
#ifndef ASSAY_INPUTS_H
#define ASSAY_INPUTS_H

#include "client/cli/cli.h"

typedef struct {
    const char *path;   /* As the user would write it. NULL for standard input. */
    const char *label;  /* The same as valid UTF-8, or "<stdin>". */
    const char *folder; /* A real path. */
    size_t max_bytes;   /* Its size, or the limit if it is a stream. */
    bool is_named;      /* Rather than found in a folder. */
    bool is_stream;     /* Such as the shell's <(...). It counts as being in the current folder. */
} assay_input_file;

typedef ASSAY_VEC(assay_input_file *) assay_inputs;

/* In the order of the operands, and within a folder in byte order. Each file comes once. */
bool assay_inputs_find(assay_cli *cli, assay_inputs *out);

/* The text goes into `arena`. Reports its own failure. */
bool assay_input_read(assay_cli *cli, const assay_input_file *input, assay_arena *arena,
                      assay_str *out);

/* The input's path from `folder`, a real path, as valid UTF-8. */
char *assay_input_name(const assay_input_file *input, assay_arena *arena, const char *folder);

#endif

/* A file that is written beside its place, and takes that place only when it is whole. A reader
 * sees the old file or the whole new one, and so does the disk after a crash. */
#ifndef ASSAY_DRAFT_H
#define ASSAY_DRAFT_H

#include "client/cli/cli.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct {
    const char *label;  /* The path that the user gave. */
    const char *target; /* Behind any link, which therefore stays one. */
    const char *path;   /* Absolute. */
    FILE *file;         /* NULL unless it is open. */
    mode_t mode;
} assay_draft;

/* Sets only the label, the target and the mode. Reports its own failure. */
bool assay_draft_aim(assay_cli *cli, const char *path, assay_draft *draft);

/* These two report their own failure, and then leave nothing behind. */
bool assay_draft_open(assay_cli *cli, const char *path, assay_draft *out);
bool assay_draft_publish(assay_cli *cli, assay_draft *draft);

/* Accepts one that is not open. */
void assay_draft_discard(assay_draft *draft);

#endif

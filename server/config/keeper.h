/* Keeps the catalog: parsed once, shared by every call, and swapped whole when its file changes. */
#ifndef ASSAY_KEEPER_H
#define ASSAY_KEEPER_H

#include "server/config/config.h"

#include <stdatomic.h>

/* The catalog as of one reading. Immutable and counted. */
typedef struct assay_edition {
    const assay_catalog *catalog; /* NULL if there is none. */
    const char *warning; /* If the file is broken, and so the catalog is an older one. Else NULL. */

    assay_arena *arena;
    atomic_size_t references;
    struct assay_edition *last_good;
} assay_edition;

typedef struct assay_keeper assay_keeper;

/* Reads the configuration's catalog, if it has one, and starts a thread that watches it. A catalog
 * that lacks a field which a connection names counts as broken. Borrows `config`. NULL on failure.
 */
assay_keeper *assay_keeper_new(const assay_config *config, assay_error *error);

/* From any thread. The caller owns one reference. */
assay_edition *assay_keeper_take(assay_keeper *keeper);

/* From any thread: reads the file again soon, whether or not it seems to have changed. */
void assay_keeper_reload(assay_keeper *keeper);

/* From any thread: adds what could stand in a `functions` block, to this catalog and all later
 * ones. Copies the text. A failure changes nothing. */
bool assay_keeper_add_functions(assay_keeper *keeper, const char *text, assay_error *error);

/* Both accept NULL. */
void assay_edition_release(assay_edition *edition);
void assay_keeper_free(assay_keeper *keeper);

#endif

/* What a trino:// connection says. Call under a try of the arena. */
#ifndef ASSAY_TRINO_ADDRESS_H
#define ASSAY_TRINO_ADDRESS_H

#include "server/config/config.h"

typedef struct {
    const char *scheme, *host, *port; /* Of HTTP. */
    const char *user, *catalog;
    const char *schema;   /* May be "". */
    const char *password; /* Is "" unless the scheme is https. */
    const char *roots;    /* A file of certificates to trust. May be NULL. */
} assay_trino_address;

/* Blocks, to read the password. */
bool assay_trino_address_read(assay_arena *arena, const assay_connection *connection,
                              assay_trino_address *out, assay_error *error);

/* Whether a URL has the same scheme, host and port, and so may be sent the password. */
bool assay_trino_address_owns(assay_arena *arena, const assay_trino_address *address,
                              const char *url);

#endif

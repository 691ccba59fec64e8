/* Passwords and tokens, which the configuration holds or points to. */
#ifndef ASSAY_SECRET_H
#define ASSAY_SECRET_H

#include "server/base/error.h"

enum {
    ASSAY_MAX_SECRET_BYTES = 8192
};

/* Where a secret is kept. At most one is set. */
typedef struct {
    const char *text, *env, *file;
} assay_secret;

/* Blocks. Writes the secret as it is now, or nothing if there is none. The line ends at the end of
 * a file are no part of it. A failure is a failed_precondition. */
bool assay_secret_read(const assay_secret *secret, char out[static ASSAY_MAX_SECRET_BYTES],
                       assay_error *error);

#endif

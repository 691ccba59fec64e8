/* HTTP/1.1, on connections that the listener hands over. All calls are for the loop's thread. */
#ifndef ASSAY_HTTP_H
#define ASSAY_HTTP_H

#include "server/net/access.h"
#include "server/rpc/service.h"

typedef struct assay_http assay_http;

/* Borrows both. NULL on failure. */
assay_http *assay_http_new(uv_loop_t *loop, assay_service *service, const assay_access *access,
                           assay_error *error);

/* Takes over a non-blocking socket. */
void assay_http_adopt(assay_http *http, int fd);

/* Frees it, and lets go of the loop, once the calls under way have been answered. */
void assay_http_close(assay_http *http);

#endif

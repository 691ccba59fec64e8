/* HTTP requests through libcurl, which is loaded on first use. One thread at a time may use a
 * session. It follows no redirect and goes through no proxy. */
#ifndef ASSAY_CURL_H
#define ASSAY_CURL_H

#include "core/base/buf.h"
#include "server/engines/engine.h"

/* The parts of a URL, decoded. One that is absent is "". */
typedef struct {
    const char *scheme, *user, *password, *host, *port, *path, *query;
} assay_url;

typedef struct {
    const char *const *headers;  /* Whole lines, ending with NULL. */
    const char *user, *password; /* Sent only if there is a password. */
    const char *roots;           /* A file of certificates to trust. NULL for the system's. */
} assay_curl_options;

typedef struct {
    const char *verb, *url;
    const char *body; /* May be NULL. */
    const atomic_bool *stop;
    uint64_t timeout_ms;

    long status;
    assay_buf reply; /* The caller sets its arena. */
} assay_curl_exchange;

typedef struct assay_curl assay_curl;

/* Before any of the others. */
bool assay_curl_load(assay_error *error);

/* Of any scheme. False if it is malformed. Call under a try of the arena. */
bool assay_url_parse(assay_arena *arena, const char *url, assay_url *out);

/* Copies the options. NULL if there is no memory. */
assay_curl *assay_curl_new(const assay_curl_options *options);

/* Blocks. A reply of any status is a success. */
bool assay_curl_send(assay_curl *curl, assay_curl_exchange *exchange, assay_error *error);

/* Accepts NULL. */
void assay_curl_free(assay_curl *curl);

#endif

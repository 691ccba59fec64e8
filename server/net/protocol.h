/* The ways to make a call over HTTP/1.1: Connect and gRPC-Web. Bytes in, bytes out. */
#ifndef ASSAY_PROTOCOL_H
#define ASSAY_PROTOCOL_H

#include "server/rpc/call.h"

typedef struct {
    const char *content_type;
    assay_encoding encoding;
    bool is_grpc_web, is_base64;
} assay_protocol;

typedef struct {
    unsigned status;
    const char *content_type;
    assay_str body;
} assay_http_reply;

/* By the value of a Content-Type header. NULL if it is none that Assay speaks. */
const assay_protocol *assay_protocol_find(assay_str content_type);

/* The header in which the protocol gives a timeout. */
const char *assay_protocol_timeout_header(const assay_protocol *protocol);

/* From that header's value, which is empty if it is absent. */
bool assay_protocol_timeout(const assay_protocol *protocol, assay_str value, uint64_t *out_ms,
                            assay_error *error);

/* These two allocate, so call them under a try of the arena. */
bool assay_protocol_unwrap(assay_arena *arena, const assay_protocol *protocol, assay_str body,
                           assay_str *message, assay_error *error);

/* Borrows `message`. If `protocol` is NULL, an error is put as Connect would. */
assay_http_reply assay_protocol_wrap(assay_arena *arena, const assay_protocol *protocol,
                                     assay_str message, const assay_error *error);

#endif

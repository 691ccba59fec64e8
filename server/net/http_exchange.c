/* One HTTP request: judge its headers, gather its body, make the call and respond. */
#include "server/net/http_exchange.h"

#include "core/base/buf.h"
#include "core/base/limits.h"
#include "server/net/page.h"
#include "server/net/protocol.h"

#include <stdlib.h>

enum {
    /* The largest message, framed and in base64. */
    MAX_BODY_BYTES = (ASSAY_MAX_BYTES / 3 + 3) * 4,
    MAX_BUFFERED_BYTES = 1 << 30,

    /* A refused body is read and dropped, or the client would see a reset instead of the reason. */
    MAX_DRAINED_BYTES = 256 << 20,
};

typedef struct {
    assay_http_pause pause; /* Holds the server, the connection and the call. */
    const char *path, *verb;
    const char *allowed_origin; /* NULL if the request is from no page, or from a foreign one. */
    bool is_page;               /* It asks for a file of the editor, which is then in `reply`. */
    const assay_protocol *protocol;
    assay_request request;
    assay_buf body;
    size_t received_bytes;
    assay_str piece;

    assay_error error;
    unsigned status; /* If it is not the usual one for the error. */
    assay_http_reply reply;
} exchange;

static assay_str header(const exchange *e, const char *name)
{
    return assay_str_of(MHD_lookup_connection_value(e->pause.connection, MHD_HEADER_KIND, name));
}

static bool is_verb(const exchange *e, const char *verb)
{
    return strcmp(e->verb, verb) == 0;
}

static bool is_read(const exchange *e)
{
    return is_verb(e, "GET") || is_verb(e, "HEAD");
}

static bool is_probe(const exchange *e)
{
    return is_read(e) && (strcmp(e->path, "/healthz") == 0 || strcmp(e->path, "/readyz") == 0);
}

static bool refuse(exchange *e, unsigned status, const char *message)
{
    e->status = status;
    return assay_fail(&e->error, ASSAY_E_UNIMPLEMENTED, "%s", message);
}

static bool admit_caller(exchange *e)
{
    const assay_access *access = e->pause.http->access;
    assay_str host = header(e, "Host"), origin = header(e, "Origin");
    bool is_known = assay_access_check_host(access, host, &e->error) &&
                    assay_access_check_origin(access, origin, host, &e->error);
    if (is_known && origin.len)
        e->allowed_origin = origin.ptr;
    if (is_probe(e) || (e->request.method && e->request.method->is_public)) {
        e->error.code = ASSAY_E_NONE;
        return true;
    }
    /* A browser sends no token with a preflight, or for the page that asks for one. */
    return is_known && (is_verb(e, "OPTIONS") || e->is_page ||
                        assay_access_check_token(access, header(e, "Authorization"), &e->error));
}

static bool admit_call(exchange *e)
{
    assay_str encoding = header(e, "Content-Encoding");
    if (!e->request.method)
        return refuse(e, MHD_HTTP_NOT_FOUND,
                      "there is no such method; a path looks like /assay.v1.AssayService/Check");
    if (!is_verb(e, "POST"))
        return refuse(e, MHD_HTTP_METHOD_NOT_ALLOWED, "a call is a POST");
    if (!e->protocol)
        return refuse(e, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                      "Content-Type must be application/json, application/proto or "
                      "application/grpc-web; gRPC itself needs HTTP/2");
    if (e->request.method->shape != ASSAY_UNARY)
        return refuse(e, 0, "this method streams, so it needs gRPC");
    if (encoding.len && !assay_str_equal_ignoring_case(encoding, ASSAY_STR("identity")))
        return refuse(e, 0, "Assay takes no compressed requests");
    e->request.encoding = e->protocol->encoding;
    return assay_protocol_timeout(e->protocol,
                                  header(e, assay_protocol_timeout_header(e->protocol)),
                                  &e->request.timeout_ms, &e->error);
}

/* False if the response should not wait for the body. */
static bool judge_headers(exchange *e)
{
    e->request.method = assay_method_find(assay_str_of(e->path));
    e->protocol = assay_protocol_find(header(e, "Content-Type"));
    e->is_page = is_read(e) && assay_page_find(e->path, &e->reply);
    unsigned long long length = strtoull(header(e, "Content-Length").ptr, NULL, 10);
    if (admit_caller(e) && !is_probe(e) && !e->is_page && !is_verb(e, "OPTIONS") && admit_call(e) &&
        length > MAX_BODY_BYTES)
        assay_fail_too_large(&e->error);
    return !e->error.code || (length <= MAX_DRAINED_BYTES && header(e, "Expect").len == 0);
}

static bool attempt(exchange *e, void (*step)(void *))
{
    return assay_arena_try(e->body.arena, step, e) == ASSAY_OK || assay_fail_memory(&e->error);
}

static void keep_piece(void *context)
{
    exchange *e = context;
    assay_buf_add(&e->body, e->piece);
    e->pause.http->buffered_bytes += e->piece.len;
}

static bool receive(exchange *e, assay_str piece)
{
    e->piece = piece;
    e->received_bytes += piece.len;
    if (e->error.code)
        return e->received_bytes <= MAX_DRAINED_BYTES;
    if (e->received_bytes > MAX_BODY_BYTES)
        assay_fail_too_large(&e->error);
    else if (e->pause.http->buffered_bytes > MAX_BUFFERED_BYTES)
        assay_fail(&e->error, ASSAY_E_RESOURCE_EXHAUSTED,
                   "the requests under way come to more than %d MiB", MAX_BUFFERED_BYTES >> 20);
    else
        attempt(e, keep_piece);
    return true;
}

static void unwrap(void *context)
{
    exchange *e = context;
    assay_protocol_unwrap(e->body.arena, e->protocol, assay_buf_str(&e->body), &e->request.body,
                          &e->error);
}

/* False if the call is under way. */
static bool make_call(exchange *e)
{
    if (!attempt(e, unwrap) || e->error.code)
        return true;
    e->request.on_done = assay_http_pause_end;
    e->request.context = &e->pause;
    e->pause.call = assay_call_new(e->pause.http->service, &e->request);
    if (e->pause.call)
        return assay_call_start(e->pause.call);
    assay_fail_memory(&e->error);
    return true;
}

static void wrap(void *context)
{
    exchange *e = context;
    const assay_call *call = e->pause.call;
    e->reply = assay_protocol_wrap(e->body.arena, e->protocol,
                                   call ? assay_call_reply(call) : ASSAY_STR(""),
                                   call ? assay_call_error(call) : &e->error);
    if (e->status && !(e->protocol && e->protocol->is_grpc_web))
        e->reply.status = e->status;
}

static void add_headers(const exchange *e, struct MHD_Response *response)
{
    if (e->reply.content_type) {
        MHD_add_response_header(response, "Content-Type", e->reply.content_type);
        MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    }
    if (e->is_page)
        assay_page_add_headers(response);
    if (e->reply.status == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(response, "Allow", "POST, OPTIONS");
    if (e->reply.status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    if (!e->allowed_origin)
        return;
    MHD_add_response_header(response, "Access-Control-Allow-Origin", e->allowed_origin);
    MHD_add_response_header(response, "Vary", "Origin");
    if (!is_verb(e, "OPTIONS"))
        return;
    assay_str wanted = header(e, "Access-Control-Request-Headers");
    MHD_add_response_header(response, "Access-Control-Allow-Methods", "POST");
    MHD_add_response_header(response, "Access-Control-Allow-Headers",
                            wanted.len ? wanted.ptr
                                       : "Authorization, Content-Type, Connect-Protocol-Version, "
                                         "Connect-Timeout-Ms");
    MHD_add_response_header(response, "Access-Control-Allow-Private-Network", "true");
    MHD_add_response_header(response, "Access-Control-Max-Age", "7200");
}

/* The body lives in the exchange or its call, which libmicrohttpd completes after sending it. */
static enum MHD_Result respond(exchange *e)
{
    if ((e->error.code || !e->reply.status) && !attempt(e, wrap))
        return MHD_NO;
    struct MHD_Response *response = MHD_create_response_from_buffer(
        e->reply.body.len, (void *)e->reply.body.ptr, MHD_RESPMEM_PERSISTENT);
    if (!response)
        return MHD_NO;
    add_headers(e, response);
    enum MHD_Result result = MHD_queue_response(e->pause.connection, e->reply.status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result answer(exchange *e)
{
    if (e->error.code || e->pause.call || e->is_page)
        return respond(e);
    if (is_probe(e)) {
        e->reply = (assay_http_reply){MHD_HTTP_OK, "text/plain", ASSAY_STR("ok\n")};
    } else if (is_verb(e, "OPTIONS")) {
        e->reply.status = MHD_HTTP_NO_CONTENT;
    } else if (!make_call(e)) {
        assay_http_pause_begin(&e->pause);
        return MHD_YES;
    }
    return respond(e);
}

enum MHD_Result assay_http_handle(void *http, struct MHD_Connection *connection, const char *path,
                                  const char *verb, const char *version, const char *data,
                                  size_t *size, void **state)
{
    (void)version;
    exchange *e = *state;
    if (e && *size == 0)
        return answer(e);
    if (e) {
        assay_str piece = {data, *size};
        *size = 0;
        return receive(e, piece) ? MHD_YES : MHD_NO;
    }
    *state = e = malloc(sizeof *e);
    if (!e)
        return MHD_NO;
    *e = (exchange){.pause = {.http = http, .connection = connection},
                    .path = path,
                    .verb = verb,
                    .body.arena = assay_arena_new(ASSAY_MAX_MEMORY)};
    if (!e->body.arena)
        return MHD_NO;
    return judge_headers(e) ? MHD_YES : respond(e);
}

void assay_http_complete(void *http, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode why)
{
    (void)connection;
    (void)why;
    exchange *e = *state;
    if (!e)
        return;
    ((assay_http *)http)->buffered_bytes -= e->body.count;
    assay_call_free(e->pause.call);
    assay_arena_free(e->body.arena);
    free(e);
    *state = NULL;
}

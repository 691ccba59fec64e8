/* One gRPC call: check the caller, then receive, answer and send, once or until the stream ends. */
#include "server/net/grpc_stream.h"

#include "server/rpc/call.h"

#include <grpc/byte_buffer_reader.h>
#include <grpc/support/alloc.h>

typedef struct {
    assay_grpc *grpc;
    grpc_call *handle;
    grpc_call_details details;
    grpc_metadata_array metadata;
    const assay_method *method;

    /* At most one `step` is under way: the call's arrival, a receive, or an answer and its send.
     * Beside it, `closed` may be watching for the caller to leave. */
    assay_grpc_event step, closed;
    bool is_stepping, is_watching, has_watched, has_sent_headers;
    int is_canceled;

    grpc_byte_buffer *message; /* Received or being sent. */
    grpc_slice request;
    assay_call *call;
} stream;

static void on_sent(assay_grpc_event *step, bool ok);

static assay_str text_of(const grpc_slice *slice)
{
    return (assay_str){(const char *)GRPC_SLICE_START_PTR(*slice), GRPC_SLICE_LENGTH(*slice)};
}

static void end_exchange(stream *s)
{
    grpc_byte_buffer_destroy(s->message);
    assay_call_free(s->call);
    grpc_slice_unref(s->request);
    s->message = NULL;
    s->call = NULL;
    s->request = grpc_empty_slice();
}

static void free_if_over(stream *s)
{
    if (s->is_stepping || s->is_watching)
        return;
    end_exchange(s);
    grpc_call_details_destroy(&s->details);
    grpc_metadata_array_destroy(&s->metadata);
    if (s->handle)
        grpc_call_unref(s->handle);
    assay_grpc_release(s->grpc);
    gpr_free(s);
}

static void on_last_step(assay_grpc_event *step, bool ok)
{
    (void)ok;
    stream *s = ASSAY_CONTAINER_OF(step, stream, step);
    s->is_stepping = false;
    free_if_over(s);
}

static void on_closed(assay_grpc_event *closed, bool ok)
{
    (void)ok;
    stream *s = ASSAY_CONTAINER_OF(closed, stream, closed);
    s->is_watching = false;
    if (s->call)
        assay_call_cancel(s->call);
    free_if_over(s);
}

static grpc_op close_op(stream *s)
{
    return (grpc_op){.op = GRPC_OP_RECV_CLOSE_ON_SERVER,
                     .data.recv_close_on_server.cancelled = &s->is_canceled};
}

/* This costs an event, so it is done only for a call that waits. */
static void watch(stream *s)
{
    if (s->has_watched)
        return;
    s->is_watching = s->has_watched = true;
    grpc_op op = close_op(s);
    grpc_call_start_batch(s->handle, &op, 1, &s->closed, NULL);
}

/* Sends `message` if there is one, and `status` if there is one. Another thread may do this, but
 * may not touch what `watch` does. */
static void send_batch(stream *s, const assay_error *status, bool may_close)
{
    grpc_op ops[4], *op = ops;
    grpc_slice details = grpc_slice_from_copied_string(status ? status->message : "");
    if (!s->has_sent_headers)
        *op++ = (grpc_op){.op = GRPC_OP_SEND_INITIAL_METADATA};
    if (s->message)
        *op++ = (grpc_op){.op = GRPC_OP_SEND_MESSAGE, .data.send_message.send_message = s->message};
    if (status)
        *op++ = (grpc_op){
            .op = GRPC_OP_SEND_STATUS_FROM_SERVER,
            .data.send_status_from_server = {.status = (grpc_status_code)status->code,
                                             .status_details = status->code ? &details : NULL}};
    if (status && may_close && !s->has_watched)
        *op++ = close_op(s);
    s->has_sent_headers = true;
    s->step.handle = status ? on_last_step : on_sent;
    grpc_call_start_batch(s->handle, ops, (size_t)(op - ops), &s->step, NULL);
    grpc_slice_unref(details);
}

static void send_answer(stream *s, bool may_close)
{
    const assay_error *status = assay_call_error(s->call);
    if (!status->code) {
        /* A copy, as gRPC may hold on to the bytes after a send that failed. */
        assay_str reply = assay_call_reply(s->call);
        grpc_slice bytes = grpc_slice_from_copied_buffer(reply.ptr, reply.len);
        s->message = grpc_raw_byte_buffer_create(&bytes, 1);
        grpc_slice_unref(bytes);
    }
    send_batch(s, status->code || s->method->shape == ASSAY_UNARY ? status : NULL, may_close);
}

static void on_answered(void *context)
{
    send_answer(context, false);
}

static void take_request(stream *s)
{
    grpc_byte_buffer_reader reader;
    grpc_byte_buffer_reader_init(&reader, s->message);
    s->request = grpc_byte_buffer_reader_readall(&reader);
    grpc_byte_buffer_reader_destroy(&reader);
    grpc_byte_buffer_destroy(s->message);
    s->message = NULL;
}

/* gRPC itself ends a call at the caller's deadline, which then counts as leaving. */
static void on_received(assay_grpc_event *step, bool ok)
{
    stream *s = ASSAY_CONTAINER_OF(step, stream, step);
    if (!ok || !s->message) {
        assay_error status = {0};
        end_exchange(s);
        if (s->method->shape != ASSAY_DIALOGUE)
            assay_fail(&status, ASSAY_E_INVALID_ARGUMENT, "the call has no request message");
        send_batch(s, &status, true);
        return;
    }
    take_request(s);
    s->call = assay_call_new(s->grpc->service,
                             &(assay_request){s->method, ASSAY_BINARY, text_of(&s->request),
                                              ASSAY_CALL_TIMEOUT_MS, on_answered, .context = s});
    if (!s->call) {
        assay_error status;
        assay_fail_memory(&status);
        send_batch(s, &status, true);
    } else if (assay_call_start(s->call)) {
        send_answer(s, true);
    } else {
        watch(s);
    }
}

static void receive(stream *s)
{
    grpc_op op = {.op = GRPC_OP_RECV_MESSAGE, .data.recv_message.recv_message = &s->message};
    s->step.handle = on_received;
    grpc_call_start_batch(s->handle, &op, 1, &s->step, NULL);
}

static void on_sent(assay_grpc_event *step, bool ok)
{
    stream *s = ASSAY_CONTAINER_OF(step, stream, step);
    end_exchange(s);
    if (ok && s->method->shape == ASSAY_DIALOGUE) {
        receive(s);
        return;
    }
    watch(s);
    on_last_step(step, ok);
}

static assay_str header(const stream *s, const char *name)
{
    for (size_t i = 0; i < s->metadata.count; i++)
        if (assay_str_is(text_of(&s->metadata.metadata[i].key), name))
            return text_of(&s->metadata.metadata[i].value);
    return ASSAY_STR("");
}

static bool admit(stream *s, assay_error *error)
{
    const assay_access *access = s->grpc->access;
    assay_str path = text_of(&s->details.method), host = text_of(&s->details.host);
    s->method = assay_method_find(path);
    if (s->method && s->method->is_public)
        return true;
    return assay_access_check_host(access, host, error) &&
           assay_access_check_origin(access, header(s, "origin"), host, error) &&
           assay_access_check_token(access, header(s, "authorization"), error) &&
           (s->method || assay_fail(error, ASSAY_E_UNIMPLEMENTED, "there is no method %.*s",
                                    ASSAY_STR_ARG(path)));
}

static void on_arrived(assay_grpc_event *step, bool ok)
{
    stream *s = ASSAY_CONTAINER_OF(step, stream, step);
    if (!ok) { /* The server is shutting down. */
        on_last_step(step, ok);
        return;
    }
    assay_grpc_await_call(s->grpc);
    assay_error refusal;
    if (admit(s, &refusal))
        receive(s);
    else
        send_batch(s, &refusal, true);
}

void assay_grpc_await_call(assay_grpc *grpc)
{
    stream *s = gpr_malloc(sizeof *s);
    *s = (stream){.grpc = grpc,
                  .step = {on_arrived},
                  .closed = {on_closed},
                  .is_stepping = true,
                  .request = grpc_empty_slice()};
    grpc_call_details_init(&s->details);
    grpc_metadata_array_init(&s->metadata);
    grpc->user_count++;
    grpc_server_request_call(grpc->server, &s->handle, &s->details, &s->metadata, grpc->queue,
                             grpc->queue, &s->step);
}

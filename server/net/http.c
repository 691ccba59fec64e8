/* libmicrohttpd on the libuv loop. */
#include "server/net/http_exchange.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_CONNECTIONS = 10000,
    IDLE_SECONDS = 120,
    CONNECTION_BYTES = 32 << 10, /* For the headers and a piece of the body. Zeroed each call. */
    SWEEP_MS = 100,
};

static void on_timer(uv_timer_t *timer);

static void on_handle_closed(uv_handle_t *handle)
{
    assay_http *http = handle->data;
    if (--http->open_handles == 0) {
        pthread_mutex_destroy(&http->lock);
        free(http);
    }
}

static void finish_closing(assay_http *http)
{
    void *handles[] = {&http->poll, &http->timer, &http->sweep, &http->wake};
    http->open_handles = ASSAY_COUNT_OF(handles);
    for (size_t i = 0; i < ASSAY_COUNT_OF(handles); i++)
        uv_close(handles[i], on_handle_closed);
    MHD_stop_daemon(http->daemon);
}

static void run(assay_http *http)
{
    MHD_UNSIGNED_LONG_LONG timeout_ms = 0;
    MHD_run(http->daemon);
    bool has_timeout = MHD_get_timeout(http->daemon, &timeout_ms) == MHD_YES;
    if (http->is_closing && LIST_EMPTY(&http->pauses) && !(has_timeout && timeout_ms == 0))
        finish_closing(http);
    else if (has_timeout)
        uv_timer_start(&http->timer, on_timer, timeout_ms, 0);
    else
        uv_timer_stop(&http->timer);
}

static void on_timer(uv_timer_t *timer)
{
    run(timer->data);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    run(poll->data);
}

/* libmicrohttpd does not watch a suspended connection, so this looks for callers that have left. */
static void on_sweep(uv_timer_t *sweep)
{
    assay_http *http = sweep->data;
    assay_http_pause *pause;
    LIST_FOREACH (pause, &http->pauses, link) {
        struct pollfd socket = {
            .fd = MHD_get_connection_info(pause->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
                      ->connect_fd,
            .events = POLLRDHUP};
        if (poll(&socket, 1, 0) > 0)
            assay_call_cancel(pause->call);
    }
    if (LIST_EMPTY(&http->pauses))
        uv_timer_stop(sweep);
}

void assay_http_pause_begin(assay_http_pause *pause)
{
    assay_http *http = pause->http;
    MHD_suspend_connection(pause->connection);
    LIST_INSERT_HEAD(&http->pauses, pause, link);
    if (!uv_is_active((uv_handle_t *)&http->sweep))
        uv_timer_start(&http->sweep, on_sweep, SWEEP_MS, SWEEP_MS);
}

void assay_http_pause_end(void *pause)
{
    assay_http_pause *p = pause;
    assay_http *http = p->http;
    pthread_mutex_lock(&http->lock);
    p->is_over = true;
    uv_async_send(&http->wake);
    pthread_mutex_unlock(&http->lock);
}

static void on_wake(uv_async_t *wake)
{
    assay_http *http = wake->data;
    pthread_mutex_lock(&http->lock);
    for (assay_http_pause *pause = LIST_FIRST(&http->pauses), *next; pause; pause = next) {
        next = LIST_NEXT(pause, link);
        if (pause->is_over) {
            LIST_REMOVE(pause, link);
            MHD_resume_connection(pause->connection);
        }
    }
    pthread_mutex_unlock(&http->lock);
    run(http);
}

assay_http *assay_http_new(uv_loop_t *loop, assay_service *service, const assay_access *access,
                           assay_error *error)
{
    assay_http *http = calloc(1, sizeof *http);
    if (http)
        http->daemon = MHD_start_daemon(
            MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
            assay_http_handle, http, MHD_OPTION_NOTIFY_COMPLETED, assay_http_complete, http,
            MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
            IDLE_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
            MHD_OPTION_END);
    if (!http || !http->daemon) {
        free(http);
        assay_fail(error, ASSAY_E_RESOURCE_EXHAUSTED, "cannot start the HTTP server");
        return NULL;
    }
    http->service = service;
    http->access = access;
    pthread_mutex_init(&http->lock, NULL);
    uv_poll_init(loop, &http->poll,
                 MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_timer_init(loop, &http->timer);
    uv_timer_init(loop, &http->sweep);
    uv_async_init(loop, &http->wake, on_wake);
    http->poll.data = http->timer.data = http->sweep.data = http->wake.data = http;
    uv_poll_start(&http->poll, UV_READABLE, on_ready);
    return http;
}

void assay_http_adopt(assay_http *http, int fd)
{
    struct sockaddr_storage peer;
    socklen_t length = sizeof peer;
    if (getpeername(fd, (struct sockaddr *)&peer, &length) != 0) {
        close(fd);
        return;
    }
    MHD_add_connection(http->daemon, fd, (struct sockaddr *)&peer, length); /* Or closes it. */
    run(http);
}

void assay_http_close(assay_http *http)
{
    http->is_closing = true;
    run(http);
}

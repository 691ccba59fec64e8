/* assayd: reads its configuration, opens its port and serves until it is told to stop. */
#include "server/net/listener.h"

#include <getopt.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_START = 2,
    STOP_SECONDS = 10, /* After which a thread that is stuck in a system call is left behind. */
    KEPT_HEAP_BYTES = 8 << 20,
};

static const char usage[] =
    "Usage: assayd [--config FILE] [--listen HOST:PORT] [NAME=URL_OR_PATH ...]\n"
    "\n"
    "Checks data transforms against their sources, over gRPC, Connect and gRPC-Web.\n"
    "\n"
    "  --config FILE       the configuration; by default " ASSAY_CONFIG_NAME
    ", if it is here and no\n"
    "                      source is given\n"
    "  --listen HOST:PORT  by default 127.0.0.1:7411; an address that other machines can reach\n"
    "                      needs a token, in ASSAY_TOKEN or the configuration\n"
    "  NAME=URL_OR_PATH    a connection: a postgresql:// URL, a schema snapshot (.json), or a\n"
    "                      file or folder of CSV, JSON lines, Parquet or DuckDB\n"
    "  --help, --version\n";

typedef struct {
    uv_loop_t loop;
    uv_signal_t signals[3];
    assay_access access;
    assay_service *service;
    assay_grpc *grpc;
    assay_http *http;
    assay_listener listener;
} server;

static bool configure(assay_config *config, const char *path, const char *address, char **sources,
                      assay_error *error)
{
    config->log = stderr;
    if (!path && !*sources && access(ASSAY_CONFIG_NAME, F_OK) == 0)
        path = ASSAY_CONFIG_NAME;
    if (path && !assay_config_load(config, path, error))
        return false;
    for (; *sources; sources++)
        if (!assay_config_add_named(config, *sources, error))
            return false;
    return !address || assay_config_listen(config, address, error);
}

static void stop_serving(server *s)
{
    if (s->service)
        assay_service_stop(s->service);
    if (s->http)
        assay_http_close(s->http);
}

/* Stopping removes the handlers, so that a second signal ends the process at once. */
static void on_signal(uv_signal_t *signal, int number)
{
    server *s = signal->data;
    if (number == SIGHUP) {
        assay_keeper_reload(s->service->keeper);
        return;
    }
    alarm(STOP_SECONDS);
    for (size_t i = 0; i < ASSAY_COUNT_OF(s->signals); i++)
        uv_close((uv_handle_t *)&s->signals[i], NULL);
    assay_listener_close(&s->listener);
    stop_serving(s);
}

static bool start(server *s, const assay_config *config, assay_error *error)
{
    assay_address address;
    if (!assay_address_resolve(config, &address, error) ||
        !assay_access_init(&s->access, config, address.is_loopback, error))
        return false;
    s->service = assay_service_new(&s->loop, config, error);
    s->grpc = s->service ? assay_grpc_new(s->service, &s->access, error) : NULL;
    s->http = s->grpc ? assay_http_new(&s->loop, s->service, &s->access, error) : NULL;
    if (!s->http || !assay_listener_open(&s->listener, &s->loop, &address, s->grpc, s->http, error))
        return false;

    const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < ASSAY_COUNT_OF(numbers); i++) {
        uv_signal_init(&s->loop, &s->signals[i]);
        s->signals[i].data = s;
        uv_signal_start(&s->signals[i], on_signal, numbers[i]);
    }
    size_t count = config->connections.count;
    fprintf(stderr, "assayd " ASSAY_VERSION " with %zu connection%s, listening on %s\n", count,
            count == 1 ? "" : "s", s->listener.address);
    return true;
}

static bool serve(const assay_config *config, assay_error *error)
{
    server s = {0};
    int failure = uv_loop_init(&s.loop);
    if (failure)
        return assay_fail(error, ASSAY_E_RESOURCE_EXHAUSTED, "cannot start an event loop: %s",
                          uv_strerror(failure));
    bool has_started = start(&s, config, error);
    if (!has_started)
        stop_serving(&s);
    uv_run(&s.loop, UV_RUN_DEFAULT);
    if (s.grpc)
        assay_grpc_free(s.grpc);
    if (s.service)
        assay_service_free(s.service);
    uv_loop_close(&s.loop);
    return has_started;
}

static void prepare_process(void)
{
    signal(SIGPIPE, SIG_IGN);

    /* Otherwise each call's arena goes back to the kernel, and the next faults it in again. */
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES / 2);

    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"config", required_argument, NULL, 'c'},
                                            {"listen", required_argument, NULL, 'l'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'V'},
                                            {0}};
    const char *path = NULL, *address = NULL;
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (option == 'c' || option == 'l') {
            *(option == 'c' ? &path : &address) = optarg;
        } else if (option == 'h' || option == 'V') {
            fputs(option == 'h' ? usage : "assayd " ASSAY_VERSION "\n", stdout);
            return EXIT_SUCCESS;
        } else { /* What follows an = or a : may be a secret. */
            const char *flag = argv[optind - 1];
            fprintf(stderr, "assayd: %.*s %s; see assayd --help\n", (int)strcspn(flag, "=:"), flag,
                    option == ':' ? "needs a value" : "is not an option");
            return EXIT_CANNOT_START;
        }
    }
    prepare_process();

    assay_error error;
    assay_config *config = assay_config_new();
    bool ok = config
                  ? configure(config, path, address, argv + optind, &error) && serve(config, &error)
                  : assay_fail_memory(&error);
    if (!ok)
        fprintf(stderr, "assayd: %s\n", error.message);
    assay_config_free(config);
    return ok ? EXIT_SUCCESS : EXIT_CANNOT_START;
}

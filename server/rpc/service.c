/* The life of the sources and threads that calls share. */
#include "server/rpc/service.h"

#include <stdlib.h>

static bool open_sources(assay_service *service, uv_loop_t *loop, assay_error *error)
{
    ASSAY_EACH (connection, service->config->connections) {
        service->sources[service->source_count] = assay_source_new(loop, connection);
        if (!service->sources[service->source_count])
            return assay_fail_memory(error);
        service->source_count++;
    }
    return true;
}

assay_service *assay_service_new(uv_loop_t *loop, const assay_config *config, assay_error *error)
{
    size_t count = config->connections.count;
    assay_service *service = calloc(1, sizeof *service + count * sizeof(assay_source *));
    if (!service) {
        assay_fail_memory(error);
        return NULL;
    }
    service->config = config;
    assay_shelf_init(&service->shelf);
    assay_workers_init(&service->compilers, ASSAY_MAX(uv_available_parallelism(), 4));
    service->keeper = assay_keeper_new(config, error);
    if (service->keeper && open_sources(service, loop, error))
        return service;
    assay_service_stop(service);
    uv_run(loop, UV_RUN_NOWAIT);
    assay_service_free(service);
    return NULL;
}

void assay_service_stop(assay_service *service)
{
    for (size_t i = 0; i < service->source_count; i++)
        assay_source_stop(service->sources[i]);
}

void assay_service_free(assay_service *service)
{
    assay_workers_close(&service->compilers);
    assay_shelf_close(&service->shelf);
    for (size_t i = 0; i < service->source_count; i++)
        assay_source_join(service->sources[i]);
    for (size_t i = 0; i < service->source_count; i++)
        assay_source_free(service->sources[i]);
    assay_keeper_free(service->keeper);
    free(service);
}

/* Assay's answers, apart from any transport: the daemon and the client library both call this. */
#ifndef ASSAY_SERVICE_H
#define ASSAY_SERVICE_H

#include "server/base/workers.h"
#include "server/config/keeper.h"
#include "server/rpc/shelf.h"
#include "server/sources/source.h"

typedef struct {
    const assay_config *config;
    assay_keeper *keeper;
    assay_shelf shelf;
    assay_workers compilers; /* For calls that are too large to answer where they arrive. */
    size_t source_count;
    assay_source *sources[]; /* One for each connection, in order. */
} assay_service;

/* Call before the loop runs. Reads the catalog, but opens no source. `config` must outlive it. NULL
 * on failure. */
assay_service *assay_service_new(uv_loop_t *loop, const assay_config *config, assay_error *error);

/* On the loop's thread. Calls that wait for a source fail, now and from now on, and the service
 * lets go of the loop. */
void assay_service_stop(assay_service *service);

/* Once the loop has ended and every call is freed. */
void assay_service_free(assay_service *service);

#endif

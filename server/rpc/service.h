/* Assay's answers, apart from any transport: the daemon and the client library both call this. */
#ifndef ASSAY_SERVICE_H
#define ASSAY_SERVICE_H

#include "server/config/config.h"

#include <uv.h>

typedef struct assay_service assay_service;

/* Call on the loop's thread, or before the loop runs; the service then keeps the loop alive. Opens
 * no source. `config` must outlive the service. NULL on failure. */
assay_service *assay_service_new(uv_loop_t *loop, const assay_config *config, assay_error *error);

/* On the loop's thread. Calls that wait for a source fail, now and from now on, and the service
 * lets go of the loop. */
void assay_service_stop(assay_service *service);

/* Once the loop has ended and every call is freed. */
void assay_service_free(assay_service *service);

#endif

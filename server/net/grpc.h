/* gRPC, on connections that the listener hands over. It has one thread of its own, which answers
 * every call that need not wait. */
#ifndef ASSAY_GRPC_H
#define ASSAY_GRPC_H

#include "server/net/access.h"
#include "server/rpc/service.h"

typedef struct assay_grpc assay_grpc;

/* Borrows both. NULL on failure. */
assay_grpc *assay_grpc_new(assay_service *service, const assay_access *access, assay_error *error);

/* Takes over a non-blocking socket. */
void assay_grpc_adopt(assay_grpc *grpc, int fd);

/* Once the service has stopped. Gives replies a moment to leave, and then cancels all else. */
void assay_grpc_free(assay_grpc *grpc);

#endif

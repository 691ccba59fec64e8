/* Work that blocks on one connection's rows. It has threads of its own, so that it holds up neither
 * another connection nor this one's columns. Any thread may make a call. */
#ifndef ASSAY_ERRANDS_H
#define ASSAY_ERRANDS_H

#include "server/base/error.h"
#include "server/base/workers.h"

#include <stdatomic.h>

enum {
    ASSAY_MAX_RUNNING_ERRANDS = 2,
    ASSAY_MAX_ERRANDS = 64, /* With those that wait their turn. */
};

/* A member of whatever the work is about. Its owner sets the first three members. */
typedef struct assay_errand {
    const atomic_uint_least64_t *deadline_ms;     /* Any thread may bring it forward. */
    void (*run)(struct assay_errand *errand);     /* Is skipped if `stop` is set before its turn. */
    void (*on_done)(struct assay_errand *errand); /* Runs once, on any thread. */

    atomic_bool stop; /* Set soon after the deadline, and when Assay shuts down. */
    bool is_running;
    struct assay_errands *errands;
    assay_task task;
    TAILQ_ENTRY(assay_errand) link;
} assay_errand;

typedef struct assay_errands {
    assay_workers workers;
    pthread_mutex_t lock; /* Guards what follows, and each errand's `is_running`. */
    TAILQ_HEAD(assay_errand_list, assay_errand) all;
    size_t count, running_count;
    bool is_closed;
} assay_errands;

void assay_errands_init(assay_errands *errands);

/* After a failure, none of the errand's functions runs. */
bool assay_errands_add(assay_errands *errands, assay_errand *errand, assay_error *error);

bool assay_errands_are_pending(assay_errands *errands);

/* Stops those whose deadline has come. UINT64_MAX stops all, and refuses any more. */
void assay_errands_stop_due(assay_errands *errands, uint64_t now_ms);

/* Waits for the threads. */
void assay_errands_join(assay_errands *errands);
void assay_errands_destroy(assay_errands *errands);

#endif

/* Threads for work that must not hold up an event loop. They start as they are needed. */
#ifndef ASSAY_WORKERS_H
#define ASSAY_WORKERS_H

#include "core/base/base.h"

#include <pthread.h>
#include <sys/queue.h>

enum {
    ASSAY_MAX_WORKERS = 16
};

/* A member of whatever the work is about. */
typedef struct assay_task {
    void (*run)(struct assay_task *task);
    STAILQ_ENTRY(assay_task) link;
} assay_task;

typedef struct {
    pthread_mutex_t lock; /* Guards all that follows. */
    pthread_cond_t has_news;
    STAILQ_HEAD(, assay_task) tasks;
    size_t task_count, idle_count, thread_count, max_threads;
    pthread_t threads[ASSAY_MAX_WORKERS];
    bool is_closing;
} assay_workers;

void assay_workers_init(assay_workers *workers, size_t max_threads);

/* From any thread. Tasks start in order. False if there is no thread, and none can be made. */
bool assay_workers_submit(assay_workers *workers, assay_task *task);

/* Waits for every task. */
void assay_workers_close(assay_workers *workers);

#endif

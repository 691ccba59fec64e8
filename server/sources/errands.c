/* A queue in which an errand that is late leaves without waiting for its turn. */
#include "server/sources/errands.h"

static void take_out(assay_errands *errands, assay_errand *errand)
{
    TAILQ_REMOVE(&errands->all, errand, link);
    errands->count--;
    errands->running_count -= errand->is_running;
}

/* Under the lock. One for which no thread can be had stays queued, until its deadline. */
static void start_next(assay_errands *errands)
{
    assay_errand *errand;
    TAILQ_FOREACH (errand, &errands->all, link) {
        if (errands->running_count < ASSAY_MAX_RUNNING_ERRANDS && !errand->is_running) {
            errand->is_running = assay_workers_submit(&errands->workers, &errand->task);
            errands->running_count += errand->is_running;
        }
    }
}

static void on_worker(assay_task *task)
{
    assay_errand *errand = ASSAY_CONTAINER_OF(task, assay_errand, task);
    assay_errands *errands = errand->errands;
    errand->run(errand);
    pthread_mutex_lock(&errands->lock);
    take_out(errands, errand);
    start_next(errands);
    pthread_mutex_unlock(&errands->lock);
    errand->on_done(errand);
}

void assay_errands_init(assay_errands *errands)
{
    *errands = (assay_errands){0};
    assay_workers_init(&errands->workers, ASSAY_MAX_RUNNING_ERRANDS);
    pthread_mutex_init(&errands->lock, NULL);
    TAILQ_INIT(&errands->all);
}

bool assay_errands_add(assay_errands *errands, assay_errand *errand, assay_error *error)
{
    atomic_init(&errand->stop, false);
    errand->is_running = false;
    errand->errands = errands;
    errand->task.run = on_worker;
    pthread_mutex_lock(&errands->lock);
    bool is_closed = errands->is_closed, has_room = errands->count < ASSAY_MAX_ERRANDS;
    if (!is_closed && has_room) {
        TAILQ_INSERT_TAIL(&errands->all, errand, link);
        errands->count++;
        start_next(errands);
    }
    pthread_mutex_unlock(&errands->lock);
    if (is_closed)
        return assay_fail(error, ASSAY_E_UNAVAILABLE, "Assay is shutting down");
    return has_room ||
           assay_fail(error, ASSAY_E_RESOURCE_EXHAUSTED,
                      "%d calls are waiting for the connection's rows already", ASSAY_MAX_ERRANDS);
}

bool assay_errands_are_pending(assay_errands *errands)
{
    pthread_mutex_lock(&errands->lock);
    bool are_pending = errands->count > 0;
    pthread_mutex_unlock(&errands->lock);
    return are_pending;
}

void assay_errands_stop_due(assay_errands *errands, uint64_t now_ms)
{
    struct assay_errand_list late = TAILQ_HEAD_INITIALIZER(late);
    assay_errand *errand, *next;
    pthread_mutex_lock(&errands->lock);
    errands->is_closed |= now_ms == UINT64_MAX;
    for (errand = TAILQ_FIRST(&errands->all); errand; errand = next) {
        next = TAILQ_NEXT(errand, link);
        if (atomic_load(errand->deadline_ms) > now_ms)
            continue;
        atomic_store(&errand->stop, true);
        if (!errand->is_running) {
            take_out(errands, errand);
            TAILQ_INSERT_TAIL(&late, errand, link);
        }
    }
    pthread_mutex_unlock(&errands->lock);
    for (errand = TAILQ_FIRST(&late); errand; errand = next) {
        next = TAILQ_NEXT(errand, link);
        errand->on_done(errand);
    }
}

void assay_errands_join(assay_errands *errands)
{
    assay_workers_close(&errands->workers);
}

void assay_errands_destroy(assay_errands *errands)
{
    pthread_mutex_destroy(&errands->lock);
}

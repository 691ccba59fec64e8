/* A line on standard error that shows how far a run has come, if that is a terminal. */
#ifndef ASSAY_PROGRESS_H
#define ASSAY_PROGRESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <uv.h>

/* A zeroed one is for the time before a run, and shows only the seconds. */
typedef struct {
    const atomic_uint_least64_t *row_count;
    const atomic_int *percent;

    uv_thread_t thread;
    int closing; /* An eventfd. */
    bool is_shown;
} assay_progress;

/* A run that is over soon shows nothing. */
void assay_progress_show(assay_progress *progress);

/* Clears the line. Accepts one that is not shown. */
void assay_progress_hide(assay_progress *progress);

#endif

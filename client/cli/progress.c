/* A thread that redraws the line, since the run's own may wait long for a row. */
#include "client/cli/progress.h"

#include "server/base/clock.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    REDRAW_MS = 200
};

#define CLEAR_LINE "\r\033[K"

static void redraw(void *context)
{
    assay_progress *p = context;
    uint64_t start_ms = assay_now_ms();
    bool is_drawn = false;
    while (poll(&(struct pollfd){p->closing, POLLIN, 0}, 1, REDRAW_MS) <= 0) {
        uint64_t rows = p->row_count ? atomic_load(p->row_count) : 0;
        int percent = p->percent ? atomic_load(p->percent) : 0;
        fprintf(stderr, CLEAR_LINE "%s: %" PRIu64 " s", p->percent ? "running" : "reading columns",
                (assay_now_ms() - start_ms) / 1000);
        if (percent > 0)
            fprintf(stderr, ", %d%%", percent);
        if (rows)
            fprintf(stderr, ", %" PRIu64 " rows out", rows);
        fflush(stderr);
        is_drawn = true;
    }
    fputs(is_drawn ? CLEAR_LINE : "", stderr);
    fflush(stderr);
}

void assay_progress_show(assay_progress *p)
{
    if (!isatty(STDERR_FILENO))
        return;
    p->closing = eventfd(0, EFD_CLOEXEC);
    p->is_shown = p->closing >= 0 && uv_thread_create(&p->thread, redraw, p) == 0;
}

void assay_progress_hide(assay_progress *p)
{
    if (!p->is_shown)
        return;
    eventfd_write(p->closing, 1);
    uv_thread_join(&p->thread);
    close(p->closing);
    p->is_shown = false;
}

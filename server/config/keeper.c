/* Polls with stat, which follows a rename or a swapped link anywhere in the path, on any file
 * system. inotify would need a watch on each folder along the way. */
#include "server/config/keeper.h"

#include "core/base/limits.h"
#include "core/doc/read.h"
#include "server/base/file.h"
#include "server/base/issues.h"

#include <stdlib.h>
#include <uv.h>

enum {
    POLL_NS = 100000000
};

struct assay_keeper {
    const assay_config *config;
    uv_thread_t thread;
    assay_stamp read, seen; /* The file when it was last read, and at the last poll. */

    uv_mutex_t lock; /* Guards what follows, and is never held during I/O. */
    uv_cond_t has_news;
    assay_edition *edition;
    bool must_reload, is_closing;
};

typedef struct {
    const assay_config *config;
    assay_arena *arena;
    assay_edition *edition;
    assay_error error;
} loader;

static void read_catalog(void *context)
{
    loader *l = context;
    const char *path = l->config->catalog;
    assay_str text;
    assay_diag diag = {.arena = l->arena};
    l->edition = ASSAY_NEW(l->arena, assay_edition);
    *l->edition = (assay_edition){.arena = l->arena, .references = 1};
    int failure = assay_file_read(l->arena, path, ASSAY_MAX_BYTES, &text);
    const assay_node *root = failure ? NULL : assay_read_text(&diag, assay_str_of(path), text);
    if (root)
        l->edition->catalog = assay_catalog_parse(&diag, root);
    if (failure)
        assay_fail(&l->error, ASSAY_E_INVALID_ARGUMENT, "cannot read %s: %s", path,
                   strerror(failure));
    else if (diag.issues.count)
        assay_fail_with_issues(&l->error, ASSAY_E_INVALID_ARGUMENT, path, text, &diag);
    else
        assay_config_check(l->config, l->edition->catalog, &l->error);
    if (l->error.code)
        l->edition->warning =
            assay_format(l->arena, "the catalog is broken, so its last good version is in use:\n%s",
                         l->error.message);
}

/* NULL only if there is no memory. */
static assay_edition *load(assay_keeper *keeper, assay_error *error)
{
    loader l = {.config = keeper->config, .arena = assay_arena_new(ASSAY_MAX_MEMORY)};
    assay_stamp_take(keeper->config->catalog, &keeper->read);
    if (l.arena && assay_arena_try(l.arena, read_catalog, &l) == ASSAY_OK) {
        *error = l.error;
        return l.edition;
    }
    assay_arena_free(l.arena);
    assay_fail_memory(error);
    return NULL;
}

static assay_edition *retain(assay_edition *edition)
{
    atomic_fetch_add_explicit(&edition->references, 1, memory_order_relaxed);
    return edition;
}

/* Only this thread changes the edition, so it may read it without the lock. */
static void reload(assay_keeper *keeper, bool is_news)
{
    assay_error error;
    assay_edition *old = keeper->edition, *new = load(keeper, &error);
    if (!new) {
        keeper->read = (assay_stamp){0};
        return;
    }
    if (new->warning) {
        new->last_good = retain(old->last_good ? old->last_good : old);
        new->catalog = old->catalog;
    }
    uv_mutex_lock(&keeper->lock);
    keeper->edition = new;
    uv_mutex_unlock(&keeper->lock);
    assay_edition_release(old);

    if (keeper->config->log && is_news && new->warning)
        fprintf(keeper->config->log, "%s\n", new->warning);
    else if (keeper->config->log && is_news)
        fprintf(keeper->config->log, "reloaded the catalog %s\n", keeper->config->catalog);
}

/* A change counts once two polls agree, since half of a file being written may well be valid. A
 * file that was read just as it changed is read once more, in case it changed again unseen. */
static void poll_file(assay_keeper *keeper)
{
    assay_stamp before = keeper->seen;
    assay_stamp_take(keeper->config->catalog, &keeper->seen);
    bool has_changed = !assay_stamp_equal(&keeper->read, &keeper->seen);
    if (assay_stamp_equal(&before, &keeper->seen) &&
        (has_changed || (!keeper->read.is_settled && keeper->seen.is_settled)))
        reload(keeper, has_changed);
}

static void watch(void *context)
{
    assay_keeper *keeper = context;
    uv_mutex_lock(&keeper->lock);
    while (!keeper->is_closing) {
        if (!keeper->must_reload &&
            uv_cond_timedwait(&keeper->has_news, &keeper->lock, POLL_NS) == 0)
            continue;
        bool must_reload = keeper->must_reload;
        keeper->must_reload = false;
        uv_mutex_unlock(&keeper->lock);
        if (must_reload)
            reload(keeper, true);
        else
            poll_file(keeper);
        uv_mutex_lock(&keeper->lock);
    }
    uv_mutex_unlock(&keeper->lock);
}

static void destroy(assay_keeper *keeper)
{
    assay_edition_release(keeper->edition);
    uv_cond_destroy(&keeper->has_news);
    uv_mutex_destroy(&keeper->lock);
    free(keeper);
}

assay_keeper *assay_keeper_new(const assay_config *config, assay_error *error)
{
    assay_keeper *keeper = malloc(sizeof *keeper);
    if (!keeper) {
        assay_fail_memory(error);
        return NULL;
    }
    *keeper = (assay_keeper){.config = config};
    uv_mutex_init(&keeper->lock);
    uv_cond_init(&keeper->has_news);
    keeper->edition = load(keeper, error);
    if (!error->code && uv_thread_create(&keeper->thread, watch, keeper) != 0)
        assay_fail(error, ASSAY_E_RESOURCE_EXHAUSTED, "cannot start a thread");
    if (!error->code)
        return keeper;
    destroy(keeper);
    return NULL;
}

assay_edition *assay_keeper_take(assay_keeper *keeper)
{
    uv_mutex_lock(&keeper->lock);
    assay_edition *edition = retain(keeper->edition);
    uv_mutex_unlock(&keeper->lock);
    return edition;
}

static void raise_flag(assay_keeper *keeper, bool *flag)
{
    uv_mutex_lock(&keeper->lock);
    *flag = true;
    uv_cond_signal(&keeper->has_news);
    uv_mutex_unlock(&keeper->lock);
}

void assay_keeper_reload(assay_keeper *keeper)
{
    raise_flag(keeper, &keeper->must_reload);
}

void assay_edition_release(assay_edition *edition)
{
    if (edition && atomic_fetch_sub(&edition->references, 1) == 1) {
        assay_edition_release(edition->last_good);
        assay_arena_free(edition->arena);
    }
}

void assay_keeper_free(assay_keeper *keeper)
{
    if (!keeper)
        return;
    raise_flag(keeper, &keeper->is_closing);
    uv_thread_join(&keeper->thread);
    destroy(keeper);
}

/* Polls with stat, which follows a rename or a swapped link anywhere in the path, on any file
 * system. inotify would need a watch on each folder along the way. */
#include "server/config/keeper.h"

#include "core/base/limits.h"
#include "core/doc/read.h"
#include "core/formats/steps/steps.h"
#include "server/base/file.h"
#include "server/base/issues.h"

#include <stdlib.h>
#include <uv.h>

enum {
    POLL_NS = 100000000
};

/* The text of an embedder's functions. */
typedef struct addition {
    struct addition *previous;
    char text[];
} addition;

struct assay_keeper {
    const assay_config *config;
    uv_thread_t thread;

    uv_mutex_t loading; /* Held to make an edition. Guards these two lines. */
    addition *additions;
    assay_stamp read, seen; /* The file when it was last read, and at the last poll. */

    uv_mutex_t lock; /* Guards what follows, and is never held during I/O. */
    uv_cond_t has_news;
    assay_edition *edition;
    bool must_reload, is_closing;
};

typedef struct {
    const assay_keeper *keeper;
    assay_arena *arena;
    assay_edition *edition;
    assay_catalog *catalog;
    assay_error error;
} loader;

static bool read_file(loader *l, const char *path)
{
    assay_str text;
    assay_diag diag = {.arena = l->arena};
    int failure = assay_file_read(l->arena, path, ASSAY_MAX_BYTES, &text);
    if (failure)
        return assay_fail(&l->error, ASSAY_E_INVALID_ARGUMENT, "cannot read %s: %s", path,
                          strerror(failure));
    const assay_node *root = assay_read_text(&diag, assay_str_of(path), text);
    if (root)
        l->catalog = assay_catalog_parse(&diag, root);
    return diag.issues.count == 0 ||
           assay_fail_with_issues(&l->error, ASSAY_E_INVALID_ARGUMENT, path, text, &diag);
}

/* The oldest first, since a later one may call it. */
static bool read_additions(loader *l, const addition *added)
{
    if (!added || !read_additions(l, added->previous))
        return !added;
    assay_diag diag = {.arena = l->arena};
    assay_str text = assay_copy(l->arena, assay_str_of(added->text));
    const assay_node *block = assay_read_text(&diag, ASSAY_STR(""), text);
    l->catalog = l->catalog ? l->catalog : ASSAY_NEW(l->arena, assay_catalog);
    if (block)
        assay_steps_add_functions(&diag, block, l->catalog);
    return diag.issues.count == 0 ||
           assay_fail_with_issues(&l->error, ASSAY_E_INVALID_ARGUMENT, "functions", text, &diag);
}

static void read_catalog(void *context)
{
    loader *l = context;
    const assay_config *config = l->keeper->config;
    bool is_sound = (!config->catalog || read_file(l, config->catalog)) &&
                    read_additions(l, l->keeper->additions) &&
                    assay_config_check(config, l->catalog, &l->error);
    l->edition = ASSAY_NEW(l->arena, assay_edition);
    *l->edition = (assay_edition){l->catalog, .arena = l->arena, .references = 1};
    if (!is_sound)
        l->edition->warning =
            assay_format(l->arena, "the catalog is broken, so its last good version is in use:\n%s",
                         l->error.message);
}

/* NULL only if there is no memory. */
static assay_edition *load(assay_keeper *keeper, assay_error *error)
{
    loader l = {keeper, .arena = assay_arena_new(ASSAY_MAX_MEMORY)};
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

/* While `loading` is held, which is also enough to read the edition. */
static void publish(assay_keeper *keeper, assay_edition *new)
{
    assay_edition *old = keeper->edition;
    uv_mutex_lock(&keeper->lock);
    keeper->edition = new;
    uv_mutex_unlock(&keeper->lock);
    assay_edition_release(old);
}

static void reload(assay_keeper *keeper, bool is_news)
{
    assay_error error;
    assay_stamp_take(keeper->config->catalog, &keeper->read);
    assay_edition *old = keeper->edition, *new = load(keeper, &error);
    if (!new) {
        keeper->read = (assay_stamp){0};
        return;
    }
    if (new->warning) {
        new->last_good = retain(old->last_good ? old->last_good : old);
        new->catalog = old->catalog;
    }
    publish(keeper, new);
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
        uv_mutex_lock(&keeper->loading);
        if (must_reload)
            reload(keeper, true);
        else
            poll_file(keeper);
        uv_mutex_unlock(&keeper->loading);
        uv_mutex_lock(&keeper->lock);
    }
    uv_mutex_unlock(&keeper->lock);
}

static void destroy(assay_keeper *keeper)
{
    assay_edition_release(keeper->edition);
    for (addition *added = keeper->additions, *previous; added; added = previous) {
        previous = added->previous;
        free(added);
    }
    uv_mutex_destroy(&keeper->loading);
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
    uv_mutex_init(&keeper->loading);
    if (config->catalog)
        assay_stamp_take(config->catalog, &keeper->read);
    keeper->edition = load(keeper, error);
    if (!error->code && config->catalog && uv_thread_create(&keeper->thread, watch, keeper) != 0)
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

bool assay_keeper_add_functions(assay_keeper *keeper, const char *text, assay_error *error)
{
    size_t size = strlen(text) + 1;
    addition *added = malloc(sizeof *added + size);
    if (!added)
        return assay_fail_memory(error);
    memcpy(added->text, text, size);
    uv_mutex_lock(&keeper->loading);
    added->previous = keeper->additions;
    keeper->additions = added;
    assay_edition *new = load(keeper, error);
    if (error->code) {
        keeper->additions = added->previous;
        assay_edition_release(new);
        free(added);
    } else {
        publish(keeper, new);
    }
    uv_mutex_unlock(&keeper->loading);
    return !error->code;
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
    if (keeper->config->catalog)
        uv_thread_join(&keeper->thread);
    destroy(keeper);
}

#include "core/functions/regex_unicode.h"

#include "core/functions/regex_members.h"

#include <pthread.h>
#include <utf8proc.h>

enum {
    MAX_BYTES = 4 << 20
};

/* Stretches with one category and no cases, which are most of Unicode. */
static const assay_regex_range uniform[] = {
    {0x4e00, 0x9fff},   {0xac00, 0xd7a3},   {0x20000, 0x2a6df},   {0x40000, 0xdffff},
    {0xe1000, 0xeffff}, {0xf0000, 0xffffd}, {0x100000, 0x10fffd},
};

static assay_arena *home;
static assay_unicode tables;
static bool is_complete;

static void note_case(int32_t c)
{
    int32_t lower = utf8proc_tolower(c), other = lower != c ? lower : utf8proc_toupper(c);
    /* The Turkish dotted and dotless i have other cases, but do not fold to them. */
    if (other != c && c != 0x130 && c != 0x131)
        ASSAY_PUSH(home, tables.cases, (assay_unicode_case){c, other});
}

static void scan(void *unused)
{
    (void)unused;
    size_t next_uniform = 0;
    const char *previous = "  ";
    for (int32_t c = 0; c <= ASSAY_MAX_CODE_POINT; c++) {
        const char *category = utf8proc_category_string(c);
        if (memcmp(category, previous, 2) != 0)
            ASSAY_PUSH(home, tables.runs, (assay_unicode_run){c, c, {category[0], category[1]}});
        previous = category;
        note_case(c);
        if (next_uniform < ASSAY_COUNT_OF(uniform) && c == uniform[next_uniform].low)
            c = uniform[next_uniform++].high;
        tables.runs.items[tables.runs.count - 1].high = c;
    }
}

static void gather(void)
{
    home = assay_arena_new(MAX_BYTES);
    is_complete = home && assay_arena_try(home, scan, NULL) == ASSAY_OK;
}

const assay_unicode *assay_unicode_tables(assay_arena *arena)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, gather);
    if (!is_complete)
        assay_arena_fail(arena);
    return &tables;
}

/* Sets of code points. */
#include "core/functions/regex_set.h"

#include <stdlib.h>

static bool extend_last(assay_regex_set *set, assay_regex_range range)
{
    assay_regex_range *last = set->count ? &set->items[set->count - 1] : NULL;
    if (!last || range.low < last->low || range.low > last->high + 1)
        return false;
    last->high = ASSAY_MAX(last->high, range.high);
    return true;
}

void assay_regex_set_add(assay_arena *arena, assay_regex_set *set, int32_t low, int32_t high)
{
    assay_regex_range range = {low, high};
    if (!extend_last(set, range))
        ASSAY_PUSH(arena, *set, range);
}

static int compare_ranges(const void *a, const void *b)
{
    return ((const assay_regex_range *)a)->low - ((const assay_regex_range *)b)->low;
}

void assay_regex_set_tidy(assay_regex_set *set)
{
    size_t count = set->count;
    if (count < 2)
        return;
    qsort(set->items, count, sizeof *set->items, compare_ranges);
    set->count = 1;
    for (size_t i = 1; i < count; i++)
        if (!extend_last(set, set->items[i]))
            set->items[set->count++] = set->items[i];
}

assay_regex_set assay_regex_set_complement(assay_arena *arena, assay_regex_set set)
{
    assay_regex_set rest = {0};
    ASSAY_RESERVE(arena, rest, set.count + 1);
    int32_t next = 0;
    ASSAY_EACH (range, set) {
        if (range->low > next)
            assay_regex_set_add(arena, &rest, next, range->low - 1);
        next = range->high + 1;
    }
    if (next <= ASSAY_MAX_CODE_POINT)
        assay_regex_set_add(arena, &rest, next, ASSAY_MAX_CODE_POINT);
    return rest;
}

bool assay_regex_set_overlaps(assay_regex_set a, assay_regex_set b)
{
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        if (a.items[i].high < b.items[j].low)
            i++;
        else if (b.items[j].high < a.items[i].low)
            j++;
        else
            return true;
    }
    return false;
}

bool assay_regex_set_includes(assay_regex_set whole, assay_regex_set part)
{
    size_t i = 0;
    ASSAY_EACH (range, part) {
        while (i < whole.count && whole.items[i].high < range->high)
            i++;
        if (i == whole.count || whole.items[i].low > range->low)
            return false;
    }
    return true;
}

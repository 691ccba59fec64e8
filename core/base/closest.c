/* Edit distance that ignores letter case and outer spaces, and counts a swap of neighbours as one
 * edit. */
#include "core/base/closest.h"

enum {
    MAX_NAME_BYTES = 64, /* Longer names are not compared. */
    MAX_EDITS = 3,
};

static bool is_same_letter(char a, char b)
{
    return assay_ascii_lower(a) == assay_ascii_lower(b);
}

/* The distance, or `limit` + 1 if it is more. Tries each edit at the first difference, which for so
 * few edits is quicker than filling a table. */
static size_t edit_distance(assay_str a, assay_str b, size_t limit)
{
    while (a.len && b.len && is_same_letter(a.ptr[0], b.ptr[0])) {
        a = assay_str_from(a, 1);
        b = assay_str_from(b, 1);
    }
    while (a.len && b.len && is_same_letter(a.ptr[a.len - 1], b.ptr[b.len - 1])) {
        a.len--;
        b.len--;
    }
    size_t gap = ASSAY_MAX(a.len, b.len) - ASSAY_MIN(a.len, b.len);
    if (a.len == 0 || b.len == 0 || gap > limit || limit == 0)
        return a.len && b.len ? limit + 1 : ASSAY_MIN(gap, limit + 1);

    bool is_swap = a.len > 1 && b.len > 1 && is_same_letter(a.ptr[0], b.ptr[1]) &&
                   is_same_letter(a.ptr[1], b.ptr[0]);
    static const size_t edits[][2] = {
        {1, 1}, {1, 0}, {0, 1}, {2, 2}}; /* What each takes from a and b. */
    size_t best = limit + 1;
    for (size_t i = 0; i < ASSAY_COUNT_OF(edits) - !is_swap && best > 1; i++)
        best = 1 + edit_distance(assay_str_from(a, edits[i][0]), assay_str_from(b, edits[i][1]),
                                 best - 2);
    return best;
}

assay_closest assay_closest_to(assay_str written)
{
    written = assay_str_trim(written);
    /* One edit in three letters. Any more and short names would all resemble each other. */
    return (assay_closest){.written = written, .distance = ASSAY_MIN(written.len / 3, MAX_EDITS)};
}

void assay_closest_offer(assay_closest *closest, assay_str candidate)
{
    assay_str trimmed = assay_str_trim(candidate);
    size_t longer = ASSAY_MAX(closest->written.len, trimmed.len);
    size_t shorter = ASSAY_MIN(closest->written.len, trimmed.len);
    if (longer > MAX_NAME_BYTES || longer - shorter > closest->distance)
        return;
    size_t distance = edit_distance(closest->written, trimmed, closest->distance);
    if (distance > closest->distance)
        return;
    closest->tied = closest->best.ptr && distance == closest->distance;
    if (!closest->tied)
        closest->best = candidate;
    closest->distance = distance;
}

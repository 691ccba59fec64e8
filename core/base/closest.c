/* Edit distance that ignores letter case and outer spaces, and counts a swap of neighbours as one
 * edit. */
#include "core/base/closest.h"

enum {
    MAX_NAME_BYTES = 64, /* Longer names are not compared: the cost is quadratic. */
    MAX_EDITS = 3,
};

/* The distance, or anything above `limit` once it is known to exceed it. */
static size_t edit_distance(assay_str a, assay_str b, size_t limit)
{
    size_t rows[3][MAX_NAME_BYTES + 1];
    size_t *older = rows[0], *old = rows[1], *row = rows[2];
    for (size_t j = 0; j <= b.len; j++)
        old[j] = j;
    for (size_t i = 1; i <= a.len; i++) {
        char x = assay_ascii_lower(a.ptr[i - 1]);
        size_t least = row[0] = i;
        for (size_t j = 1; j <= b.len; j++) {
            char y = assay_ascii_lower(b.ptr[j - 1]);
            row[j] = ASSAY_MIN(old[j - 1] + (x != y), ASSAY_MIN(old[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && x == assay_ascii_lower(b.ptr[j - 2]) &&
                y == assay_ascii_lower(a.ptr[i - 2]))
                row[j] = ASSAY_MIN(row[j], older[j - 2] + 1);
            least = ASSAY_MIN(least, row[j]);
        }
        if (least > limit)
            return least;
        size_t *spare = older;
        older = old;
        old = row;
        row = spare;
    }
    return old[b.len];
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

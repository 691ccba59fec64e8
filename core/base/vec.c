/* The slow path of growing arrays. */
#include "core/base/vec.h"

enum {
    MIN_CAPACITY = 4
};

void *assay_vec_grow(assay_arena *arena, const void *items, size_t count, size_t extra,
                     size_t item_size, size_t *capacity)
{
    size_t wanted = ASSAY_MAX(count + extra, ASSAY_MAX(2 * *capacity, MIN_CAPACITY));
    size_t bytes;
    if (__builtin_mul_overflow(wanted, item_size, &bytes))
        assay_arena_fail(arena);
    void *grown = assay_alloc(arena, bytes);
    if (count)
        memcpy(grown, items, count * item_size);
    *capacity = wanted;
    return grown;
}

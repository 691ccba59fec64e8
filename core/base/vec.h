/* Growing arrays in an arena. A zeroed one is empty, and growing moves its items. */
#ifndef ASSAY_VEC_H
#define ASSAY_VEC_H

#include "core/base/arena.h"

#define ASSAY_VEC(type)          \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, capacity;  \
    }

/* Makes room for `extra` more items. */
#define ASSAY_RESERVE(arena, vec, extra)                                                           \
    ((vec).capacity - (vec).count < (extra)                                                        \
         ? (void)((vec).items = assay_vec_grow(arena, (vec).items, (vec).count, (extra),           \
                                               sizeof(__typeof__(*(vec).items)), &(vec).capacity)) \
         : (void)0)

/* Appends a value, which must not itself change `vec`. */
#define ASSAY_PUSH(arena, vec, ...) \
    (ASSAY_RESERVE(arena, vec, 1), (vec).items[(vec).count] = (__VA_ARGS__), (void)(vec).count++)

/* Loops `item` over pointers to the items of anything with `items` and `count`. */
#define ASSAY_EACH(item, vec)                            \
    for (__typeof__(*(vec).items) *(item) = (vec).items; \
         (item) && (item) != (vec).items + (vec).count; (item)++)

void *assay_vec_grow(assay_arena *arena, const void *items, size_t count, size_t extra,
                     size_t item_size, size_t *capacity) __attribute__((returns_nonnull));

#endif

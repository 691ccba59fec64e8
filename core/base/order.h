/* Puts things after all that they need. */
#ifndef ASSAY_ORDER_H
#define ASSAY_ORDER_H

#include "core/base/vec.h"

/* A member of each kind's own struct. */
typedef struct assay_vertex {
    ASSAY_VEC(struct assay_vertex *) needs;
    size_t next_need;
    bool is_open, is_placed;
} assay_vertex;

typedef ASSAY_VEC(assay_vertex *) assay_vertices;

/* Appends what the vertex needs and then the vertex, but none twice. Returns a vertex that needs
 * itself, or NULL. After that the order is of no use. */
assay_vertex *assay_order_place(assay_arena *arena, assay_vertex *vertex, assay_vertices *order);

#endif

/* Depth first, with a stack of its own, since a chain may be as long as the input. */
#include "core/base/order.h"

assay_vertex *assay_order_place(assay_arena *arena, assay_vertex *vertex, assay_vertices *order)
{
    assay_vertices open = {0};
    if (!vertex->is_placed)
        ASSAY_PUSH(arena, open, vertex);
    while (open.count) {
        assay_vertex *top = open.items[open.count - 1];
        top->is_open = top->next_need < top->needs.count;
        if (!top->is_open) {
            top->is_placed = true;
            ASSAY_PUSH(arena, *order, top);
            open.count--;
            continue;
        }
        assay_vertex *need = top->needs.items[top->next_need++];
        if (need->is_open)
            return need;
        if (!need->is_placed)
            ASSAY_PUSH(arena, open, need);
    }
    return NULL;
}

/* Finding the nodes around an offset. */
#include "core/doc/trail.h"

size_t assay_node_child_count(const assay_node *node)
{
    if (!assay_node_is_collection(node))
        return 0;
    return node->kind == ASSAY_NODE_LIST ? node->list.count : node->map.count;
}

assay_hop assay_node_child(const assay_node *node, size_t index)
{
    if (node->kind == ASSAY_NODE_LIST)
        return (assay_hop){NULL, &node->list.items[index], index};
    return (assay_hop){&node->map.items[index].key, &node->map.items[index].value, index};
}

static assay_hop child_at(const assay_node *node, uint32_t offset)
{
    ASSAY_EACH_CHILD (child, node)
        if (assay_span_holds(child.node->span, offset) ||
            (child.key && assay_span_holds(child.key->span, offset)))
            return child;
    return (assay_hop){0};
}

assay_trail assay_trail_to(assay_arena *arena, const assay_node *root, uint32_t offset)
{
    assay_trail trail = {0};
    for (assay_hop hop = {.node = root}; hop.node && !trail.is_in_key;
         hop = child_at(hop.node, offset)) {
        ASSAY_PUSH(arena, trail, hop);
        trail.is_in_key = hop.key && assay_span_holds(hop.key->span, offset);
    }
    return trail;
}

bool assay_trail_passes(const assay_trail *trail, size_t depth, const char *key)
{
    return depth + trail->is_in_key < trail->count && trail->items[depth].key &&
           assay_str_is(trail->items[depth].key->text, key);
}

const assay_node *assay_trail_token(const assay_trail *trail)
{
    if (trail->count == 0)
        return NULL;
    const assay_hop *last = &trail->items[trail->count - 1];
    return trail->is_in_key ? last->key : assay_node_is_collection(last->node) ? NULL : last->node;
}

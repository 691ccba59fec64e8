/* Going through a tree that has passed no grammar. */
#ifndef ASSAY_TRAIL_H
#define ASSAY_TRAIL_H

#include "core/doc/node.h"

/* One level of a tree. */
typedef struct {
    const assay_node *key; /* NULL for the root, and for an item of a list. */
    const assay_node *node;
    size_t index; /* In its parent. */
} assay_hop;

/* From the root to the innermost node at a place. */
typedef struct {
    assay_hop *items;
    size_t count, capacity;
    bool is_in_key; /* The place is in the last hop's key, rather than in its node. */
} assay_trail;

/* With either end. */
static inline bool assay_span_holds(assay_span span, uint32_t offset)
{
    return span.start <= offset && offset <= span.end;
}

static inline bool assay_span_touches(assay_span a, assay_span b)
{
    return a.start <= b.end && b.start <= a.end;
}

static inline bool assay_node_is_collection(const assay_node *node)
{
    return node && (node->kind == ASSAY_NODE_LIST || node->kind == ASSAY_NODE_MAP);
}

/* 0 for NULL and for a scalar. */
size_t assay_node_child_count(const assay_node *node);
assay_hop assay_node_child(const assay_node *node, size_t index);

/* Loops `hop` over the children of any node, or of NULL. */
#define ASSAY_EACH_CHILD(hop, parent)                                                \
    for (assay_hop(hop) = {0}; (hop).index < assay_node_child_count(parent) &&       \
                               ((hop) = assay_node_child(parent, (hop).index)).node; \
         (hop).index++)

/* With its key. */
static inline assay_span assay_hop_span(assay_hop hop)
{
    return (assay_span){(hop.key ? hop.key : hop.node)->span.start, hop.node->span.end};
}

/* Empty if `root` is NULL. */
assay_trail assay_trail_to(assay_arena *arena, const assay_node *root, uint32_t offset);

/* Whether the trail has passed through this key at this depth, where the root's own keys are at 1.
 */
bool assay_trail_passes(const assay_trail *trail, size_t depth, const char *key);

/* The key or the scalar that it ends in. NULL if it ends between the children of a node. */
const assay_node *assay_trail_token(const assay_trail *trail);

#endif

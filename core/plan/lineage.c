/* One pass from the scan onward, with a set of bits for each column. */
#include "core/plan/lineage.h"

typedef struct {
    assay_arena *arena;
    uint32_t first_id;
    size_t word_count;
    uint64_t **sets; /* By id. NULL for a scanned column, which is its own origin. */
} tracer;

static void add_set(const tracer *t, uint64_t *set, const uint64_t *more)
{
    for (size_t i = 0; i < t->word_count; i++)
        set[i] |= more[i];
}

static void add_column(const tracer *t, uint64_t *set, const assay_plan_column *column)
{
    uint32_t index = column->id - t->first_id;
    if (column->source)
        set[index / 64] |= 1ULL << index % 64;
    else
        add_set(t, set, t->sets[index]);
}

static void add_expr(const tracer *t, uint64_t *set, const assay_expr *expr)
{
    if (expr->kind == ASSAY_EXPR_COLUMN)
        add_column(t, set, expr->column);
    ASSAY_EACH (arg, expr->args)
        add_expr(t, set, arg);
}

static void trace_node(tracer *t, const assay_plan_node *node)
{
    const assay_expr *condition = NULL; /* A node's columns often share one. */
    uint64_t *of_condition = NULL;
    ASSAY_EACH (column, node->columns) {
        uint64_t *set = ASSAY_NEW_ARRAY(t->arena, uint64_t, t->word_count);
        t->sets[column->id - t->first_id] = set;
        add_expr(t, set, column->value);
        if (column->otherwise)
            add_column(t, set, column->otherwise);
        if (!column->condition)
            continue;
        if (column->condition != condition) {
            condition = column->condition;
            of_condition = ASSAY_NEW_ARRAY(t->arena, uint64_t, t->word_count);
            add_expr(t, of_condition, condition);
        }
        add_set(t, set, of_condition);
    }
}

assay_origins *assay_lineage(assay_arena *arena, const assay_output *output)
{
    ASSAY_VEC(const assay_plan_node *) nodes = {0};
    const assay_plan_node *scan = output->node;
    size_t computed_count = 0;
    for (; scan->input; scan = scan->input) {
        ASSAY_PUSH(arena, nodes, scan);
        computed_count += scan->columns.count;
    }
    assay_origins *all = ASSAY_NEW_ARRAY(arena, assay_origins, output->columns.count);
    if (scan->columns.count == 0)
        return all;

    tracer t = {arena, scan->first_id, (scan->columns.count + 63) / 64,
                ASSAY_NEW_ARRAY(arena, uint64_t *, scan->columns.count + computed_count)};
    while (nodes.count)
        trace_node(&t, nodes.items[--nodes.count]);

    uint64_t *set = ASSAY_NEW_ARRAY(arena, uint64_t, t.word_count);
    for (size_t i = 0; i < output->columns.count; i++) {
        add_column(&t, set, output->columns.items[i]);
        for (size_t word = 0; word < t.word_count; word++)
            for (; set[word]; set[word] &= set[word] - 1)
                ASSAY_PUSH(
                    arena, all[i],
                    scan->columns.items[64 * word + (size_t)__builtin_ctzll(set[word])].source);
    }
    return all;
}

/* The typed plan: what a definition computes, in terms that no format owns.
 *
 * A column's values never change. Overwriting one makes another, and renaming or dropping one
 * changes only what an output calls it. */
#ifndef ASSAY_PLAN_H
#define ASSAY_PLAN_H

#include "core/plan/expr.h"
#include "core/types/schema.h"

struct assay_plan_column {
    uint32_t id;
    assay_type type;
    const assay_column *source; /* Of a scanned column. */
    const assay_expr *value;    /* Of a computed one. */

    /* In rows that do not meet the `condition`, if there is one, the column holds `otherwise`,
     * or null if there is none. */
    const assay_expr *condition;
    const assay_plan_column *otherwise;
    bool allows_null; /* A parse or a conversion in it may lose a value. */

    /* These follow the definition as it is checked, step by step. */
    assay_str name;
    const assay_meaning *meaning;
    bool is_gone;                      /* Dropped, or overwritten with something else. */
    assay_str canonical;               /* The field that it was declared to be. May be empty. */
    const assay_plan_column *original; /* Of which it is a copy, perhaps cleaned. May be NULL. */
};

typedef enum {
    ASSAY_PLAN_SCAN,    /* The rows of a resource. */
    ASSAY_PLAN_PROJECT, /* The rows of its input, with more columns. */
    ASSAY_PLAN_FILTER,  /* The rows of its input that meet a condition. */
} assay_plan_node_kind;

typedef struct assay_plan_node {
    assay_plan_node_kind kind;
    const struct assay_plan_node *input;
    assay_str resource;
    uint32_t first_id; /* Of a scan. The columns of one output have consecutive ids from there. */
    const assay_expr *condition;
    struct {
        assay_plan_column *items;
        size_t count;
    } columns; /* Those that this node makes. */
} assay_plan_node;

typedef struct {
    assay_str name;
    assay_str path; /* With the span, where to report what concerns it as a whole. */
    assay_span span;
    const assay_schema *schema; /* That it reads. */
    const assay_plan_node *node;
    ASSAY_VEC(const assay_plan_column *) columns;
} assay_output;

/* Start one as `{.arena = arena}`. */
typedef struct {
    assay_arena *arena;
    uint32_t column_count;
    ASSAY_VEC(assay_output) outputs;
} assay_plan;

/* Has a column for each of the schema's, in order. Borrows the schema. */
assay_plan_node *assay_plan_scan(assay_plan *plan, assay_str resource, const assay_schema *schema);

/* Has room for `capacity` columns, and none yet. */
assay_plan_node *assay_plan_project(assay_plan *plan, const assay_plan_node *input,
                                    size_t capacity);
assay_plan_column *assay_plan_compute(assay_plan *plan, assay_plan_node *project, assay_str name,
                                      const assay_expr *value);

assay_plan_node *assay_plan_filter(assay_plan *plan, const assay_plan_node *input,
                                   const assay_expr *condition);

/* A computed column is always nullable, and never part of the key. */
static inline bool assay_plan_is_nullable(const assay_plan_column *column)
{
    return !column->source || column->source->is_nullable;
}

static inline bool assay_plan_is_key(const assay_plan_column *column)
{
    return column->source && column->source->is_primary_key;
}

#endif

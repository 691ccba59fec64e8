/* Building a plan. */
#include "core/plan/plan.h"

static assay_plan_node *new_node(assay_plan *plan, assay_plan_node_kind kind, size_t capacity)
{
    assay_plan_node *node = ASSAY_NEW(plan->arena, assay_plan_node);
    node->kind = kind;
    node->columns.items = assay_alloc(plan->arena, capacity * sizeof(assay_plan_column));
    return node;
}

static assay_plan_column *add_column(assay_plan *plan, assay_plan_node *node, assay_str name,
                                     assay_type type)
{
    assay_plan_column *column = &node->columns.items[node->columns.count++];
    *column = (assay_plan_column){
        .id = plan->column_count++, .type = type, .name = name, .meaning = &assay_undeclared};
    return column;
}

assay_plan_node *assay_plan_scan(assay_plan *plan, assay_str resource, const assay_schema *schema)
{
    assay_plan_node *scan = new_node(plan, ASSAY_PLAN_SCAN, schema->count);
    scan->resource = resource;
    scan->first_id = plan->column_count;
    ASSAY_EACH (source, *schema)
        add_column(plan, scan, source->name, source->type)->source = source;
    return scan;
}

assay_plan_node *assay_plan_project(assay_plan *plan, const assay_plan_node *input, size_t capacity)
{
    assay_plan_node *project = new_node(plan, ASSAY_PLAN_PROJECT, capacity);
    project->input = input;
    return project;
}

assay_plan_column *assay_plan_compute(assay_plan *plan, assay_plan_node *project, assay_str name,
                                      const assay_expr *value)
{
    assay_plan_column *column = add_column(plan, project, name, value->type);
    column->value = value;
    return column;
}

assay_plan_node *assay_plan_filter(assay_plan *plan, const assay_plan_node *input,
                                   const assay_expr *condition)
{
    assay_plan_node *filter = new_node(plan, ASSAY_PLAN_FILTER, 0);
    filter->input = input;
    filter->condition = condition;
    return filter;
}

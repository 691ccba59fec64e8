/* Whether a metric can be added up as it says it can. */
#include "core/formats/models/measure.h"

static const assay_attribute *time_in_key(const assay_metric *metric)
{
    bool is_listed = false;
    ASSAY_EACH (mart, metric->marts)
        is_listed |= (*mart)->is_sound;
    for (size_t i = 0; is_listed && i < metric->grain->key.count; i++)
        if (assay_kinds_have(ASSAY_DATES, metric->grain->key.items[i]->type.kind))
            return metric->grain->key.items[i];
    return NULL;
}

/* Of a metric that is called additive, and is a sum. */
static void check_snapshots(assay_model *m, const assay_metric *metric)
{
    const assay_attribute *time = time_in_key(metric);
    if (!time)
        return;
    assay_issue *issue =
        ASSAY_REFUSE(metric->at, FALSE_ADDITIVITY_CLAIM,
                     "%s is called additive, but sums snapshots: %s is in the key of %s",
                     assay_quoted(m, metric->name), assay_quoted(m, time->name),
                     assay_quoted(m, metric->grain->name));
    issue->detail = "A balance would be counted once for each date.";
    issue->fix = assay_format(
        m->arena, "Make it semi_additive, with semi_additive: {over: %.*s, rule: last}.",
        ASSAY_STR_ARG(time->name));
}

void assay_guard_claim(assay_model *m, const assay_metric *metric)
{
    const char *name = assay_quoted(m, metric->name);
    assay_str agg = assay_metric_text(metric, "agg");
    bool is_additive = assay_metric_is(metric, "additive"),
         is_distinct = assay_str_is(agg, "count_distinct");
    if (is_additive && agg.len &&
        !assay_str_is_one_of(agg, (const char *[]){"sum", "min", "max", "count", NULL})) {
        ASSAY_REFUSE(
            metric->at, FALSE_ADDITIVITY_CLAIM,
            "%s is called additive, but the %s of a whole does not follow from that of its parts",
            name, assay_quoted(m, agg))
            ->fix = is_distinct ? "Make its additivity distinct_count."
                    : assay_str_is_one_of(agg, (const char *[]){"avg", "average", NULL})
                        ? "Make it a ratio of a sum and a count."
                        : "Make it non_additive, and list what it requires.";
    } else if (is_additive && assay_str_is(agg, "sum")) {
        check_snapshots(m, metric);
    } else if (assay_metric_is(metric, "distinct_count") && (!is_distinct || !metric->formula)) {
        ASSAY_REFUSE(metric->at, FALSE_ADDITIVITY_CLAIM,
                     "%s is called a distinct_count, but is not the count_distinct of an expr",
                     name);
    }
}

typedef struct {
    const assay_model *model;
    bool has_sum;
} walk;

static assay_combining combining_of(walk *w, const assay_expr *value);

static assay_combining combining_of_aggregate(walk *w, assay_op op)
{
    w->has_sum |= op == ASSAY_OP_SUM;
    return op == ASSAY_OP_SUM || op == ASSAY_OP_COUNT_VALUES ? ASSAY_BY_ADDING
           : op == ASSAY_OP_COUNT_DISTINCT                   ? ASSAY_NOT_AT_ALL
                                                             : ASSAY_BY_CHOOSING;
}

/* Totals may be added to each other. One value of either kind may be scaled, cast or given a
 * fallback, by literals. */
static assay_combining combining_of_call(walk *w, const assay_expr *call)
{
    assay_op op = call->function->op;
    bool adds = assay_operations[op].effect == ASSAY_ADDS;
    if (!adds && op != ASSAY_OP_MUL && op != ASSAY_OP_DIVIDE && op != ASSAY_OP_COALESCE &&
        op != ASSAY_OP_ROUND && op != ASSAY_OP_TO_DECIMAL && op != ASSAY_OP_TO_INT)
        return ASSAY_NOT_AT_ALL;
    size_t count = 0;
    assay_combining result = ASSAY_NOT_AT_ALL;
    ASSAY_EACH (each, call->args) {
        const assay_expr *arg = assay_expr_actual(each);
        if (assay_expr_is_literal(arg) || (arg->meaning && arg->meaning->is_literal))
            continue;
        result = combining_of(w, arg);
        if ((adds ? result != ASSAY_BY_ADDING : count > 0) ||
            (op == ASSAY_OP_DIVIDE && each != call->args.items))
            return ASSAY_NOT_AT_ALL;
        count++;
    }
    return result;
}

static assay_combining combining_of(walk *w, const assay_expr *value)
{
    if (value->kind == ASSAY_EXPR_COLUMN) {
        const assay_metric *other = assay_map_get(&w->model->metric_named, value->column->name);
        return other && value->column == &other->value ? other->combining : ASSAY_BY_ADDING;
    }
    if (value->kind != ASSAY_EXPR_CALL)
        return ASSAY_NOT_AT_ALL;
    if (value->body)
        return combining_of(w, assay_expr_actual(value->body));
    return assay_op_is_aggregate(value->function->op)
               ? combining_of_aggregate(w, value->function->op)
               : combining_of_call(w, value);
}

void assay_guard_claimed_value(assay_model *m, assay_metric *metric, const assay_expr *value)
{
    if (!assay_metric_is(metric, "additive"))
        return;
    walk w = {m, false};
    metric->combining = combining_of(&w, value);
    if (metric->combining == ASSAY_NOT_AT_ALL)
        ASSAY_REFUSE(metric->at, FALSE_ADDITIVITY_CLAIM,
                     "%s is called additive, but its expr over a whole does not follow from that "
                     "over its parts",
                     assay_quoted(m, metric->name))
            ->fix = "Make it a ratio, or non_additive with what it requires listed.";
    else if (w.has_sum)
        check_snapshots(m, metric);
}

/* Questions about expressions. */
#include "core/plan/expr.h"

#include "core/base/utf8.h"
#include "core/plan/plan.h"

const assay_param *assay_expr_param(const assay_expr *call, size_t index)
{
    index = ASSAY_MIN(index, ASSAY_MAX_PARAMS - 1);
    while (!call->function->params[index].name)
        index--;
    return &call->function->params[index];
}

const char *assay_expr_label(assay_arena *arena, const assay_expr *expr)
{
    expr = assay_expr_actual(expr);
    if (expr->kind == ASSAY_EXPR_CALL)
        return assay_format(arena, "%s(...)", expr->function->name.ptr);
    if (!expr->token)
        return assay_quote(arena, expr->column->name);
    return assay_node_show(arena, expr->token);
}

void assay_expr_collect(assay_arena *arena, const assay_expr *expr, assay_exprs *out)
{
    ASSAY_EACH (arg, expr->args)
        assay_expr_collect(arena, arg, out);
    if (assay_expr_is_typed(expr))
        ASSAY_PUSH(arena, *out, expr);
}

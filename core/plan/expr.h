/* Expressions. A front end builds them from its syntax and resolves their columns; the type
 * checker then gives them types, in place. */
#ifndef ASSAY_EXPR_H
#define ASSAY_EXPR_H

#include "core/doc/node.h"
#include "core/functions/function.h"

typedef struct assay_plan_column assay_plan_column;

typedef enum {
    ASSAY_EXPR_LITERAL,
    ASSAY_EXPR_COLUMN,
    ASSAY_EXPR_CALL,
} assay_expr_kind;

typedef struct assay_expr {
    assay_expr_kind kind;
    assay_type type; /* ASSAY_NO_KIND until it is checked, and if it is faulty. */
    assay_span span;
    assay_str path;
    const assay_node *token; /* The literal, or the name of the column or function. */
    union {
        int64_t integer; /* Of a literal that was written as one. */
        const assay_plan_column *column;
        const assay_function *function;
    };
    struct {
        struct assay_expr *items;
        size_t count;
    } args;
} assay_expr;

typedef ASSAY_VEC(const assay_expr *) assay_exprs;

static inline bool assay_expr_is_typed(const assay_expr *expr)
{
    return expr->type.kind != ASSAY_NO_KIND;
}

/* The parameter that a call's argument stands for. The call has a valid number of arguments. */
const assay_param *assay_expr_param(const assay_expr *call, size_t index);

/* For a message: "amount", 2.5 or lower(...). */
const char *assay_expr_label(assay_arena *arena, const assay_expr *expr);

/* Appends each part of `expr` that has a type, arguments before their call. */
void assay_expr_collect(assay_arena *arena, const assay_expr *expr, assay_exprs *out);

#endif

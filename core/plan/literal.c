/* A whole number is an int64 however it is written, and any other number a float64. */
#include "core/plan/literal.h"

void assay_literal_type(assay_arena *arena, assay_expr *literal)
{
    const assay_node *token = literal->token;
    if (token->kind == ASSAY_NODE_BOOL)
        literal->type.kind = ASSAY_BOOL;
    else if (token->kind == ASSAY_NODE_STRING)
        literal->type.kind = ASSAY_STRING;
    else if (assay_node_to_int64(arena, token, &literal->integer))
        literal->type.kind = ASSAY_INT64;
    else
        literal->type.kind = ASSAY_FLOAT64;
}

static bool is_integer_within(const assay_expr *literal, int64_t least, int64_t most)
{
    return literal->type.kind == ASSAY_INT64 && literal->integer >= least &&
           literal->integer <= most;
}

static bool fits_decimal(assay_number number, assay_type decimal)
{
    return decimal.precision && assay_number_fraction_digits(number) <= decimal.scale &&
           assay_number_whole_digits(number) <= decimal.precision - decimal.scale;
}

static bool fits(assay_arena *arena, const assay_expr *literal, assay_type target)
{
    if (!assay_node_is_number(literal->token))
        return false;
    switch (target.kind) {
    case ASSAY_INT16:
        return is_integer_within(literal, INT16_MIN, INT16_MAX);
    case ASSAY_INT32:
        return is_integer_within(literal, INT32_MIN, INT32_MAX);
    case ASSAY_DECIMAL:
        return fits_decimal(assay_node_digits(arena, literal->token), target);
    default:
        return assay_kinds_have(ASSAY_FLOATS, target.kind);
    }
}

void assay_literal_widen(assay_arena *arena, assay_expr *literal, assay_type target)
{
    if (fits(arena, literal, target))
        literal->type = target;
}

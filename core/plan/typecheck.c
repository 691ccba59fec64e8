/* The checks of a call, in the order that decides which fault is reported. */
#include "core/plan/typecheck.h"

#include "core/base/utf8.h"
#include "core/functions/regex.h"
#include "core/plan/literal.h"

#include <inttypes.h>

typedef struct {
    assay_diag *diag;
    assay_arena *arena;
    assay_expr *call;
    const char *name;
    const assay_expr *leader; /* The first value that is no literal: the others follow its type. */
    size_t group_count;       /* Of the call's pattern. */
} checker;

#define REPORT(c, code, expr, ...) \
    assay_report_at((c)->diag, code, (expr)->path, (expr)->span, __VA_ARGS__)

static bool is_literal(const assay_expr *expr)
{
    return expr->kind == ASSAY_EXPR_LITERAL;
}

/* Values are what a function works on, as opposed to its settings. */
static bool is_value(const checker *c, size_t index)
{
    return !assay_param_is_literal(assay_expr_param(c->call, index));
}

static const char *label_of(const checker *c, const assay_expr *expr)
{
    return assay_expr_label(c->arena, expr);
}

static const char *type_of(const checker *c, const assay_expr *expr)
{
    return assay_type_describe(c->arena, expr->type);
}

/* "lower" where that is clear enough, else "\"start\" of substring". */
static const char *name_param(const checker *c, const assay_param *param)
{
    if (!assay_param_is_literal(param))
        return c->name;
    return assay_format(c->arena, "\"%s\" of %s", param->name, c->name);
}

static void widen_literals(checker *c)
{
    assay_expr *args = c->call->args.items;
    for (size_t i = 0; i < c->call->args.count && !c->leader; i++)
        if (is_value(c, i) && !is_literal(&args[i]))
            c->leader = &args[i];
    for (size_t i = 0; i < c->call->args.count && c->leader; i++)
        if (is_value(c, i) && is_literal(&args[i]))
            assay_literal_widen(c->arena, &args[i], c->leader->type);
}

static bool check_count(const checker *c)
{
    const assay_function *function = c->call->function;
    size_t most = assay_function_param_count(function), given = c->call->args.count;
    size_t least = most - (function->params[most - 1].repeat == ASSAY_OPTIONAL);
    bool is_variadic = function->params[most - 1].repeat == ASSAY_VARIADIC;
    if (given >= least && (given <= most || is_variadic))
        return true;

    const char *wanted = is_variadic    ? assay_format(c->arena, "at least %zu", least)
                         : least < most ? assay_format(c->arena, "%zu or %zu", least, most)
                                        : assay_format(c->arena, "%zu", most);
    assay_issue *issue =
        REPORT(c, ASSAY_INVALID_ARGUMENT, c->call, "%s takes %s argument%s, not %zu", c->name,
               wanted, most == 1 ? "" : "s", given);
    issue->detail = assay_format(c->arena, "It is %s.", assay_function_usage(c->arena, function));
    if (given > most &&
        (function->op == ASSAY_OP_ADD || function->op == ASSAY_OP_MUL || function->join))
        issue->fix = assay_format(c->arena, "Nest one %s inside another.", c->name);
    return false;
}

/* The commonest slip is a column's name without {col: ...} around it. */
static void explain_bare_string(const checker *c, assay_issue *issue, const assay_expr *arg)
{
    if (!is_literal(arg) || arg->type.kind != ASSAY_STRING)
        return;
    issue->detail = "A bare string is text, not a column.";
    issue->fix = assay_format(c->arena, "For a column, write {col: %s}.", label_of(c, arg));
}

static bool check_argument(const checker *c, const assay_param *param, const assay_expr *arg)
{
    if (param->kind == ASSAY_ARG_COLUMN && is_literal(arg)) {
        explain_bare_string(c,
                            REPORT(c, ASSAY_INVALID_ARGUMENT, arg,
                                   "%s needs a column or a call here, not the literal %s", c->name,
                                   label_of(c, arg)),
                            arg);
    } else if (assay_param_is_literal(param) && !is_literal(arg)) {
        REPORT(c, ASSAY_INVALID_ARGUMENT, arg, "%s must be a literal, not the %s %s",
               name_param(c, param), arg->kind == ASSAY_EXPR_CALL ? "call" : "column",
               label_of(c, arg));
    } else if (!assay_domain_has(param->domain, arg->type.kind)) {
        REPORT(c, ASSAY_TYPE_CHECK_ERROR, arg, "%s takes %s, but %s is %s", name_param(c, param),
               param->domain->phrase, label_of(c, arg), type_of(c, arg));
    } else {
        return true;
    }
    return false;
}

static void report_mixed_types(const checker *c, const assay_expr *arg)
{
    bool are_numbers = assay_kinds_have(ASSAY_NUMBERS, arg->type.kind) &&
                       assay_kinds_have(ASSAY_NUMBERS, c->leader->type.kind);
    if (is_literal(arg) && are_numbers)
        REPORT(c, ASSAY_TYPE_CHECK_ERROR, arg, "%s does not fit the type of %s, which is %s",
               label_of(c, arg), label_of(c, c->leader), type_of(c, c->leader));
    else
        REPORT(c, ASSAY_TYPE_CHECK_ERROR, arg,
               "%s needs values of one type, but %s is %s and %s is %s", c->name,
               label_of(c, c->leader), type_of(c, c->leader), label_of(c, arg), type_of(c, arg));
}

static bool check_same_type(const checker *c)
{
    const assay_expr *args = c->call->args.items;
    if (!c->leader) {
        explain_bare_string(c,
                            REPORT(c, ASSAY_INVALID_ARGUMENT, c->call,
                                   "%s needs a column or a call among its arguments", c->name),
                            &args[0]);
        return false;
    }
    for (size_t i = 0; i < c->call->args.count; i++) {
        if (is_value(c, i) && !assay_type_equal(args[i].type, c->leader->type)) {
            report_mixed_types(c, &args[i]);
            return false;
        }
    }
    return true;
}

static bool check_at_least(const checker *c, const assay_param *param, const assay_expr *arg,
                           int64_t least)
{
    if (arg->integer < least)
        REPORT(c, ASSAY_INVALID_ARGUMENT, arg, "%s must be at least %" PRId64 ", not %" PRId64,
               name_param(c, param), least, arg->integer);
    return arg->integer >= least;
}

static bool check_pattern(checker *c, const assay_expr *arg)
{
    assay_regex_syntax syntax = assay_regex_parse(c->arena, arg->token->text);
    c->group_count = syntax.group_count;
    if (syntax.problem)
        REPORT(c, ASSAY_INVALID_PATTERN, arg, "invalid pattern at %s: %s",
               assay_quote(c->arena, syntax.culprit), syntax.problem);
    return !syntax.problem;
}

static bool check_group(const checker *c, const assay_expr *arg)
{
    if (arg->integer >= 0 && (uint64_t)arg->integer <= c->group_count)
        return true;
    REPORT(c, ASSAY_INVALID_ARGUMENT, arg, "the pattern has no group %" PRId64, arg->integer)
        ->detail =
        assay_format(c->arena, "It captures %zu, and 0 means the whole match.", c->group_count);
    return false;
}

static bool check_setting(checker *c, const assay_param *param, const assay_expr *arg)
{
    switch (param->kind) {
    case ASSAY_ARG_POSITION:
        return check_at_least(c, param, arg, 1);
    case ASSAY_ARG_COUNT:
        return check_at_least(c, param, arg, 0);
    case ASSAY_ARG_PATTERN:
        return check_pattern(c, arg);
    case ASSAY_ARG_GROUP:
        return check_group(c, arg);
    default:
        return true;
    }
}

void assay_typecheck_call(assay_diag *diag, assay_expr *call)
{
    const assay_function *function = call->function;
    checker c = {.diag = diag, .arena = diag->arena, .call = call, .name = function->name.ptr};
    if (function->same_type)
        widen_literals(&c);
    if (!check_count(&c))
        return;
    for (size_t i = 0; i < call->args.count; i++)
        if (!check_argument(&c, assay_expr_param(call, i), &call->args.items[i]))
            return;
    if (function->same_type && !check_same_type(&c))
        return;
    for (size_t i = 0; i < call->args.count; i++)
        if (!check_setting(&c, assay_expr_param(call, i), &call->args.items[i]))
            return;
    call->type = function->returns ? assay_type_of(function->returns) : call->args.items[0].type;
}

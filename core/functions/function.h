/* Signatures: a format's name, parameters and result for an operation. The checker, the catalog
 * and the reference page all read the same rows. */
#ifndef ASSAY_FUNCTION_H
#define ASSAY_FUNCTION_H

#include "core/functions/operation.h"
#include "core/types/type.h"

/* The types that a parameter takes. */
typedef struct {
    const char *phrase;                 /* For messages: "an integer or a float". */
    assay_kind kinds[ASSAY_KIND_COUNT]; /* Up to the first ASSAY_NO_KIND. None means any. */
} assay_domain;

/* What an argument is. All but the first two are literals. */
typedef enum {
    ASSAY_ARG_VALUE,  /* Any expression. */
    ASSAY_ARG_COLUMN, /* Any but a literal. */
    ASSAY_ARG_LITERAL,
    ASSAY_ARG_POSITION, /* From 1. */
    ASSAY_ARG_COUNT,    /* From 0. */
    ASSAY_ARG_PATTERN,
    ASSAY_ARG_GROUP, /* Of the pattern before it. */
} assay_arg_kind;

typedef struct {
    const char *name, *label;
    const assay_domain *domain;
    assay_arg_kind kind;
    enum {
        ASSAY_ONCE,
        ASSAY_OPTIONAL,
        ASSAY_VARIADIC, /* Once or more. */
    } repeat;
} assay_param;

enum {
    ASSAY_MAX_PARAMS = 3
};

typedef struct {
    assay_str name;
    const char *label;
    assay_op op;
    assay_param params[ASSAY_MAX_PARAMS]; /* Up to the first without a name. */
    assay_kind returns;                   /* ASSAY_NO_KIND for the type of the values. */
    bool same_type;                       /* The values share a type, and literals widen to it. */

    /* For visual editors. The strings may be NULL. */
    bool is_condition;
    const char *symbol, *add_label, *join;

    const char *example; /* In YAML, over the columns that the reference page lists. */
} assay_function;

typedef struct {
    const assay_function *items;
    size_t count;
} assay_functions;

/* NULL if there is no such function. */
const assay_function *assay_function_find(assay_functions functions, assay_str name);

size_t assay_function_param_count(const assay_function *function);

/* Whether a column of this kind can be one of the arguments. */
bool assay_function_takes(const assay_function *function, assay_kind kind);

/* As "substring(value, start, length?)". */
const char *assay_function_usage(assay_arena *arena, const assay_function *function);

static inline bool assay_param_is_literal(const assay_param *param)
{
    return param->kind >= ASSAY_ARG_LITERAL;
}

bool assay_domain_has(const assay_domain *domain, assay_kind kind);

#endif

/* The front end for step definitions: renames, drops and computed columns, resource by resource. */
#ifndef ASSAY_STEPS_H
#define ASSAY_STEPS_H

#include "core/diag/diag.h"
#include "core/plan/plan.h"

enum {
    ASSAY_STEPS_VERSION = 1
};

/* One entry of a step. */
typedef struct {
    const assay_node *name;
    const assay_node *new_name; /* In a rename. */
    assay_expr value;           /* In a compute. */
} assay_step_entry;

typedef struct {
    enum {
        ASSAY_STEP_RENAME,
        ASSAY_STEP_DROP,
        ASSAY_STEP_COMPUTE,
    } kind;
    struct {
        assay_step_entry *items; /* In the order in which they are visited. */
        size_t count;
    } entries;
    assay_expr *where; /* May be NULL. */
} assay_step;

typedef struct {
    const assay_node *name;
    struct {
        assay_step *items;
        size_t count;
    } steps;
} assay_steps_resource;

typedef struct {
    ASSAY_VEC(assay_steps_resource) resources;
} assay_steps;

assay_functions assay_steps_functions(void);

/* A JSON Schema that accepts the documents that assay_steps_parse does. */
const char *assay_steps_json_schema(assay_arena *arena);

/* Whether a document that nobody named is meant to be a definition. `root` is NULL if the text
 * could not be read. */
bool assay_steps_recognize(const assay_node *root, assay_str text);

/* NULL if the document breaks the grammar. */
assay_steps *assay_steps_parse(assay_diag *diag, const assay_node *root);

/* Adds the resource's output to the plan, without whatever is faulty, and its typed expressions
 * to `typed`. Once for each resource. */
void assay_steps_compile(assay_diag *diag, const assay_steps_resource *resource,
                         const assay_schema *schema, assay_plan *plan, assay_exprs *typed);

#endif

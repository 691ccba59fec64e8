/* An entity's plan is many times the size of its text, and is needed only while that entity is
 * checked or written as SQL. So it is made in an arena of its own, from which little is kept. */
#include "core/formats/models/model.h"

typedef struct {
    assay_model *model;
    assay_model_work *work;
    void *subject;
    assay_diag outer[ASSAY_STAGE_COUNT + 1];
} visit;

static assay_diag *diag_at(assay_model *m, size_t index)
{
    return index < ASSAY_STAGE_COUNT ? &m->later[index] : m->diag;
}

static void use_arena(assay_model *m, assay_arena *arena)
{
    m->arena = m->plan.arena = arena;
    m->guard = (assay_guard){.diag = m->diag, .catalog = m->catalog, .needs_bases = true};
}

static void run(assay_arena *scratch, void *context)
{
    visit *v = context;
    assay_model *m = v->model;
    for (size_t i = 0; i <= ASSAY_STAGE_COUNT; i++) {
        v->outer[i] = *diag_at(m, i);
        *diag_at(m, i) = (assay_diag){scratch, .names_compared = v->outer[i].names_compared};
    }
    use_arena(m, scratch);
    v->work(m, v->subject);

    use_arena(m, m->lasting);
    for (size_t i = 0; i <= ASSAY_STAGE_COUNT; i++) {
        assay_diag inner = *diag_at(m, i);
        *diag_at(m, i) = v->outer[i];
        diag_at(m, i)->names_compared = inner.names_compared;
        ASSAY_EACH (issue, inner.issues)
            assay_diag_copy(diag_at(m, i), *issue);
    }
}

void assay_in_scratch(assay_model *m, assay_model_work *work, void *subject)
{
    assay_arena_lend(m->lasting, run, &(visit){m, work, .subject = subject});
}

void assay_list_typed(assay_model *m, const assay_expr *expr)
{
    if (!m->project->lists_types || (expr->span.end && expr->span.start < m->project->first_listed))
        return;
    ASSAY_EACH (arg, expr->args)
        assay_list_typed(m, arg);
    if (!assay_expr_is_typed(expr))
        return;
    assay_expr *kept = ASSAY_NEW(m->lasting, assay_expr);
    *kept = (assay_expr){expr->kind, expr->type, .span = expr->span,
                         .path = assay_copy(m->lasting, expr->path),
                         .meaning = expr->meaning ? assay_meaning_keep(m->lasting, *expr->meaning)
                                                  : &assay_undeclared};
    if (expr->kind == ASSAY_EXPR_CALL)
        kept->function = expr->function;
    else if (expr->kind == ASSAY_EXPR_COLUMN && expr->column->owner)
        kept->column = &((const assay_attribute *)expr->column->owner)->column;
    ASSAY_PUSH(m->lasting, m->project->expressions, kept);
}

/* What an editor of steps also wants: each step's changes, and the ways to clear each issue. */
#include "server/rpc/report.h"

#include "core/formats/steps/assist.h"
#include "server/wire/message.h"

enum {
    MAX_ISSUES_WITH_CHOICES = 100 /* Each takes a search of the text. */
};

typedef ASSAY_VEC(Assay__V1__Step *) step_list;

/* The columns that change are traced together, as if they were one output. */
static void add_steps(assay_arena *arena, assay_str resource, assay_history history, step_list *all)
{
    assay_output changed = {resource, .node = history.items[history.count - 1].node};
    ASSAY_VEC(Assay__V1__ColumnChange *) filled = {0};
    for (size_t i = 0; i < history.count; i++) {
        assay_columns now = history.items[i].columns,
                      before = i ? history.items[i - 1].columns : (assay_columns){0};
        ASSAY_VEC(Assay__V1__ColumnChange *) changes = {0};
        for (size_t slot = 0; slot < now.count; slot++) {
            if (slot < before.count && before.items[slot] == now.items[slot])
                continue;
            Assay__V1__ColumnChange *change =
                assay_message_new(arena, &assay__v1__column_change__descriptor);
            change->slot = (int32_t)slot;
            ASSAY_PUSH(arena, changes, change);
            if (!now.items[slot])
                continue;
            ASSAY_PUSH(arena, changed.columns, now.items[slot]);
            ASSAY_PUSH(arena, filled, change);
        }
        Assay__V1__Step *step = assay_message_new(arena, &assay__v1__step__descriptor);
        assay_message_set_text(arena, &step->base, &step->resource, resource);
        step->number = (int32_t)i;
        step->n_changes = changes.count;
        step->changes = changes.items;
        ASSAY_PUSH(arena, *all, step);
    }
    Assay__V1__Resource *traced = assay_message_new(arena, &assay__v1__resource__descriptor);
    assay_report_output(arena, &changed, traced);
    for (size_t i = 0; i < filled.count; i++)
        filled.items[i]->column = traced->columns[i];
}

static void add_choices(assay_locator *locator, assay_choices choices, Assay__V1__Issue *out)
{
    assay_arena *arena = locator->arena;
    out->choices = assay_message_list(arena, &assay__v1__choice__descriptor, choices.count);
    ASSAY_EACH (choice, choices) {
        Assay__V1__Choice *to = out->choices[out->n_choices++];
        to->title = assay_message_string(choice->title);
        to->edit = assay_message_new(arena, &assay__v1__edit__descriptor);
        to->edit->span = assay_report_span(locator, choice->edit.span);
        to->edit->new_text = assay_message_string(choice->edit.text);
    }
}

void assay_report_draft(const assay_definition *definition, assay_str text,
                        const assay_catalog *catalog, Assay__V1__DocumentReport *out)
{
    assay_locator locator = {definition->diag.arena, .text = text};
    step_list steps = {0};
    for (size_t i = 0; i < definition->inputs.count; i++)
        if (definition->histories[i].count)
            add_steps(locator.arena, definition->inputs.items[i].name, definition->histories[i],
                      &steps);
    out->n_steps = steps.count;
    out->steps = steps.items;
    for (size_t i = 0; i < ASSAY_MIN(out->n_issues, MAX_ISSUES_WITH_CHOICES); i++)
        add_choices(
            &locator,
            assay_steps_choices(definition, text, catalog, definition->diag.issues.items[i]),
            out->issues[i]);
}

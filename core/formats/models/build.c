/* Which artifacts a project has, in the order in which they can be built. */
#include "core/formats/models/plan.h"

static void note(assay_model *m, const char *text)
{
    ASSAY_EACH (other, m->project->notes)
        if (*other == text)
            return;
    ASSAY_PUSH(m->arena, m->project->notes, text);
}

static void note_keys(assay_model *m, const assay_node *table)
{
    const assay_node *materialization = assay_node_find(table, "materialization");
    if (materialization ? !assay_str_is(materialization->text, "full")
                        : assay_node_items(table, "partition_by")->list.count > 0)
        note(m, "incremental tables are built in full, and are not partitioned");
    if (assay_node_find(table, "grants"))
        note(m, "grants are not applied");
}

static assay_entity *entity_at(const assay_model *m, size_t index)
{
    return ASSAY_CONTAINER_OF(m->entity_order.items[index], assay_entity, vertex);
}

static void plan_entity(assay_model *m, assay_entity *entity)
{
    if (assay_has_history(entity))
        ASSAY_REFUSE(assay_at_key(entity->at, entity->node, "scd"), UNSUPPORTED_BY_TARGET,
                     "Assay cannot build the history of scd: type2")
            ->detail = "A table of only the latest versions would give other answers.";
    assay_move_issues(&entity->unbuilt, m->diag);
    note_keys(m, entity->node);
    ASSAY_EACH (mapping, entity->mappings)
        (*mapping)->input->is_needed = true;
    if (m->rates && entity->converts)
        m->rates->is_needed = true;
    assay_plan_entity(m, entity);
}

void assay_plan_needed(assay_model *m)
{
    for (size_t i = m->entity_order.count; i--;)
        ASSAY_EACH (parent, entity_at(m, i)->vertex.needs)
            ASSAY_CONTAINER_OF(*parent, assay_entity, vertex)->is_needed |=
                entity_at(m, i)->is_needed;
    for (size_t i = 0; i < m->entity_order.count; i++)
        if (entity_at(m, i)->is_needed && entity_at(m, i)->mappings.count)
            plan_entity(m, entity_at(m, i));
    assay_plan_checks(m);
}

bool assay_project_plan(assay_project *project)
{
    assay_model *m = project->model;
    ASSAY_EACH (entity, m->entities)
        (*entity)->is_needed = true;
    assay_plan_needed(m);
    ASSAY_EACH (mart, m->marts) {
        note_keys(m, (*mart)->node);
        assay_plan_mart(m, *mart);
    }
    ASSAY_EACH (rollup, m->rollups) {
        note_keys(m, rollup->node);
        assay_draft d = assay_draft_rollup(m, rollup->at, rollup);
        assay_add_table(&d, rollup,
                        assay_new_table(m, "gold",
                                        assay_str_of(assay_format(m->arena, "mart_%.*s",
                                                                  ASSAY_STR_ARG(rollup->name)))));
    }
    if (m->catalog && assay_node_find(m->catalog->syntax, "date_dimension"))
        note(m, "the date dimension is not built");
    return project->diag.issues.count == 0;
}

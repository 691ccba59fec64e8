/* Runs the stages of a check in order. */
#include "core/formats/models/model.h"

#include <stdlib.h>

static assay_model_input *add_input(assay_model *m, const char *layer, assay_str name)
{
    assay_model_input *input = ASSAY_NEW(m->arena, assay_model_input);
    *input = (assay_model_input){layer, name, .wants_text = *layer == 'b'};
    ASSAY_PUSH(m->arena, m->project->inputs, input);
    return input;
}

static bool converts(const assay_node *fields)
{
    ASSAY_EACH (entry, fields->map)
        ASSAY_EACH (step, assay_node_items(&entry->value, "transform")->list)
            if (assay_str_is(assay_chain_step_of(step).name->text, "convert"))
                return true;
    return false;
}

static void list_inputs(assay_model *m)
{
    bool needs_rates = false;
    ASSAY_EACH (node, m->mapping_nodes) {
        assay_str source = assay_node_text(*node, "source");
        if (!assay_map_get(&m->inputs, source))
            assay_map_put(m->arena, &m->inputs, source, add_input(m, "bronze", source));
        needs_rates |=
            converts(assay_node_items(*node, "key")) || converts(assay_node_items(*node, "fields"));
    }
    if (needs_rates && m->catalog && m->catalog->rates)
        m->rates = add_input(m, "silver", m->catalog->rates->relation);
}

assay_project *assay_project_parse(assay_arena *arena, const assay_model_file *files, size_t count,
                                   const assay_catalog *catalog)
{
    assay_project *project = ASSAY_NEW(arena, assay_project);
    assay_model *m = ASSAY_NEW(arena, assay_model);
    *project = (assay_project){{.arena = arena}, {files, count}, .model = m};
    *m =
        (assay_model){arena, project, {.arena = arena}, .diag = &project->diag, .catalog = catalog};
    m->lowering = m->guardrails = m->emission = project->diag;
    assay_read_documents(m);
    m->guard = (assay_guard){.diag = m->diag, .catalog = m->catalog, .needs_bases = true};
    if (project->diag.issues.count == 0)
        list_inputs(m);
    return project;
}

/* Without a source, each column of the rates is read by way of its text. */
static void find_rates(assay_model *m)
{
    assay_model_input *input = m->rates;
    input->table = (assay_table){input->found.name, input->found.schema, NULL};
    if (input->found.schema || input->found.absence) {
        assay_check_rate_table(m->diag, m->guard.first_conversion, m->catalog->rates,
                               &input->found);
        return;
    }
    assay_column *columns = ASSAY_NEW_ARRAY(m->arena, assay_column, ASSAY_RATE_ROLE_COUNT);
    for (size_t i = 0; i < ASSAY_RATE_ROLE_COUNT; i++)
        columns[i] = assay_column_unseen(m->catalog->rates->columns[i]);
    const assay_schema *schema = assay_schema_of(m->arena, columns, ASSAY_RATE_ROLE_COUNT);
    input->table = (assay_table){
        assay_str_of(assay_format(m->arena, "silver.%.*s", ASSAY_STR_ARG(input->name))), schema,
        NULL};
}

static void lower(assay_model *m)
{
    assay_merge_mappings(m);
    if (m->diag->issues.count == 0 && m->lowering.issues.count)
        ASSAY_PUSH(m->arena, m->diag->issues, m->lowering.issues.items[0]);
}

static void order_entities(assay_model *m)
{
    ASSAY_EACH (entity, m->entities) {
        assay_vertex *looped = assay_order_place(m->arena, &(*entity)->vertex, &m->entity_order);
        if (!looped)
            continue;
        const assay_entity *first = ASSAY_CONTAINER_OF(looped, assay_entity, vertex);
        ASSAY_REFUSE(
            assay_at_key(first->at, first->node, "quality"), CIRCULAR_DERIVATION,
            "the referential rules of %s lead back to it, so it could never be built first",
            assay_quoted(m, first->name));
        return;
    }
}

static int compare_issues(const void *a, const void *b)
{
    const assay_issue *x = *(const assay_issue *const *)a, *y = *(const assay_issue *const *)b;
    int order = strcmp(x->path, y->path);
    order = order ? order : strcmp(assay_codes[x->code].name, assay_codes[y->code].name);
    return order ? order : strcmp(x->message, y->message);
}

static void guard(assay_model *m)
{
    assay_move_issues(&m->guardrails, m->diag);
    if (m->guard.first_conversion)
        find_rates(m);
    ASSAY_EACH (entity, m->entities)
        assay_guard_entity(m, *entity);
    order_entities(m);
    assay_guard_checks(m);
    assay_guard_marts(m);
    assay_guard_metrics(m);
    assay_guard_rollups(m);
    if (m->diag->issues.count)
        qsort(m->diag->issues.items, m->diag->issues.count, sizeof(assay_issue *), compare_issues);
}

static void emit(assay_model *m)
{
    assay_move_issues(&m->emission, m->diag);
}

void assay_project_check(assay_project *project)
{
    static void (*const stages[])(assay_model *) = {assay_refuse_steps,
                                                    assay_resolve_references,
                                                    assay_resolve_recipes,
                                                    assay_resolve_additivity,
                                                    assay_resolve_cycles,
                                                    assay_extract_mappings,
                                                    lower,
                                                    guard,
                                                    emit};
    for (size_t i = 0; i < ASSAY_COUNT_OF(stages) && project->diag.issues.count == 0; i++)
        stages[i](project->model);
}

assay_sql_target *assay_project_target(assay_project *project, assay_dialect dialect)
{
    const assay_model *m = project->model;
    assay_sql_target *target = ASSAY_NEW(m->arena, assay_sql_target);
    target->dialect = dialect;
    if (m->rates) {
        target->rates = m->rates->table;
        target->rate_columns = m->catalog->rates;
    }
    return target;
}

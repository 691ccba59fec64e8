/* Lowering takes far more memory than its text, so each query gets an arena of its own. */
#include "server/rpc/artifacts.h"

#include "core/base/limits.h"
#include "server/wire/message.h"

typedef struct {
    assay_arena *arena;
    assay_project *project;
    const assay_sql_target *target;
    const char *document;
    assay_queries *queries; /* May be NULL. */
    assay_map refusals;     /* Those that have been reported. */

    /* Of the query in hand. */
    const assay_output *output;
    assay_diag scratch;
    const char *sql; /* NULL if it was refused. */
} compiler;

static const char *keep(assay_arena *arena, const char *text)
{
    return text ? assay_copy(arena, assay_str_of(text)).ptr : NULL;
}

/* A table, its reject table and its audits share their expressions, and so their refusals. */
static void keep_refusal(compiler *c, const assay_issue *met)
{
    assay_str key = assay_str_of(assay_format(c->scratch.arena, "%u %s %s", met->span.start,
                                              met->path ? met->path : "", met->message));
    if (assay_map_get(&c->refusals, key))
        return;
    assay_issue *issue = ASSAY_NEW(c->arena, assay_issue);
    *issue = *met;
    const char **texts[] = {&issue->path, &issue->message,   &issue->detail,
                            &issue->fix,  &issue->edit.text, &issue->related.text};
    for (size_t i = 0; i < ASSAY_COUNT_OF(texts); i++)
        *texts[i] = keep(c->arena, *texts[i]);
    assay_map_put(c->arena, &c->refusals, assay_copy(c->arena, key), issue);
    ASSAY_PUSH(c->arena, c->project->diag.issues, issue);
}

static void lower(void *context)
{
    compiler *c = context;
    assay_sql *sql = assay_sql_lower(&c->scratch, c->target, c->output);
    c->sql = sql && c->queries ? keep(c->arena, assay_sql_text(sql)) : NULL;
    ASSAY_EACH (issue, c->scratch.issues)
        keep_refusal(c, *issue);
}

/* Either arena may run out, and neither must skip the freeing of the scratch one. */
static void try_lower(void *context)
{
    compiler *c = context;
    if (assay_arena_try(c->scratch.arena, lower, c) != ASSAY_OK)
        assay_arena_fail(c->arena);
}

static void add_query(compiler *c, const char *kind, const assay_artifact *artifact,
                      const assay_output *output)
{
    c->output = output;
    c->scratch = (assay_diag){.arena = assay_arena_new(ASSAY_MAX_MEMORY)};
    bool is_done = c->scratch.arena && assay_arena_try(c->arena, try_lower, c) == ASSAY_OK;
    assay_arena_free(c->scratch.arena);
    if (!is_done)
        assay_arena_fail(c->arena);
    if (!c->sql)
        return;

    Assay__V1__Query *query = assay_message_new(c->arena, &assay__v1__query__descriptor);
    query->document = assay_message_string(c->document);
    query->resource = assay_message_string(assay_copy(c->arena, artifact->name).ptr);
    query->dialect = assay_message_string(assay_dialect_names[c->target->dialect]);
    query->sql = assay_message_string(c->sql);
    query->kind = assay_message_string(kind);
    query->is_blocking = artifact->kind == ASSAY_ARTIFACT_AUDIT && artifact->is_blocking;
    if (artifact->kind == ASSAY_ARTIFACT_TABLE)
        query->relation = assay_message_string(
            assay_relation_name(c->arena, artifact->layer, artifact->name).ptr);
    ASSAY_PUSH(c->arena, *c->queries, query);
}

static assay_words words_of(assay_arena *arena, char *const *texts, size_t count)
{
    assay_str *words = ASSAY_NEW_ARRAY(arena, assay_str, count);
    for (size_t i = 0; i < count; i++)
        words[i] = assay_str_of(texts[i]);
    return (assay_words){words, count};
}

static const assay_metric_query *query_of(assay_arena *arena, const Assay__V1__MetricQuery *given)
{
    assay_metric_filter *filters = ASSAY_NEW_ARRAY(arena, assay_metric_filter, given->n_filters);
    for (size_t i = 0; i < given->n_filters; i++) {
        const Assay__V1__MetricFilter *filter = given->filters[i];
        filters[i] =
            (assay_metric_filter){assay_str_of(filter->dimension), assay_str_of(filter->op),
                                  words_of(arena, filter->values, filter->n_values)};
    }
    assay_metric_query *query = ASSAY_NEW(arena, assay_metric_query);
    *query = (assay_metric_query){
        .metrics = words_of(arena, given->metrics, given->n_metrics),
        .dimensions = words_of(arena, given->dimensions, given->n_dimensions),
        .filters = {filters, given->n_filters},
        .grain = assay_str_of(given->grain),
        .order = words_of(arena, given->order, given->n_order),
        .limit = given->limit,
    };
    return query;
}

static void add_metric_query(compiler *c, const Assay__V1__MetricQuery *given,
                             assay_dialect dialect)
{
    assay_artifact *mart;
    const assay_output *output =
        assay_project_plan_query(c->project, query_of(c->arena, given), &mart);
    if (!output || dialect == ASSAY_DIALECT_COUNT)
        return;
    c->target = assay_project_target(c->project, dialect);
    add_query(c, "metrics", mart, output);
}

static void add_artifacts(compiler *c, assay_dialect dialect)
{
    if (dialect == ASSAY_DIALECT_COUNT || !assay_project_plan(c->project))
        return;
    c->target = assay_project_target(c->project, dialect);
    ASSAY_EACH (item, c->project->artifacts) {
        const assay_artifact *artifact = *item;
        if (artifact->kind == ASSAY_ARTIFACT_TABLE)
            add_query(c, "table", artifact, &artifact->output);
        else if (artifact->kind == ASSAY_ARTIFACT_AUDIT)
            add_query(c, "audit", artifact, &artifact->output);
    }
}

void assay_artifacts_compile(assay_job *job, assay_project *project, assay_dialect dialect,
                             assay_queries *out)
{
    if (project->diag.issues.count)
        return;
    const Assay__V1__MetricQuery *query = ((assay_checked *)job->state)->request->query;
    size_t count_before = out ? out->count : 0;
    assay_model_files files = {project->files.items, project->files.count};
    compiler c = {job->arena, project, .document = assay_member_entity_model(files)->name.ptr,
                  .queries = out};
    if (query)
        add_metric_query(&c, query, dialect);
    else
        add_artifacts(&c, dialect);
    if (out && project->diag.issues.count)
        out->count = count_before;
}

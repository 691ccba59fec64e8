/* A project's SQL, or a metric query's, as the queries of a reply. */
#include "server/rpc/artifacts.h"

#include "server/wire/message.h"

typedef struct {
    assay_arena *arena;
    assay_project *project;
    assay_dialect dialect;
    const char *document;
    assay_queries *queries; /* May be NULL. */
} compiler;

static char *keep(const compiler *c, assay_str text)
{
    return assay_message_string(assay_copy(c->arena, text).ptr);
}

static Assay__V1__Query *add_query(compiler *c, const char *kind, assay_str name, const char *sql)
{
    Assay__V1__Query *query = assay_message_new(c->arena, &assay__v1__query__descriptor);
    query->document = assay_message_string(c->document);
    query->resource = keep(c, name);
    query->dialect = assay_message_string(assay_dialect_names[c->dialect]);
    query->sql = keep(c, assay_str_of(sql));
    query->kind = assay_message_string(kind);
    ASSAY_PUSH(c->arena, *c->queries, query);
    return query;
}

static void add_artifact(void *context, const assay_artifact *artifact, const char *sql)
{
    if (artifact->kind == ASSAY_ARTIFACT_AUDIT)
        add_query(context, "audit", artifact->name, sql)->is_blocking = artifact->is_blocking;
    else
        add_query(context, "table", artifact->name, sql)->relation =
            keep(context, artifact->table.name);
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

static void add_metric_query(compiler *c, const Assay__V1__MetricQuery *given)
{
    assay_artifact *mart;
    const assay_output *output =
        assay_project_plan_query(c->project, query_of(c->arena, given), &mart);
    if (!output || c->dialect == ASSAY_DIALECT_COUNT)
        return;
    assay_sql *sql =
        assay_sql_lower(&c->project->diag, assay_project_target(c->project, c->dialect), output);
    if (sql && c->queries)
        add_query(c, "metrics", mart->name, assay_sql_text(sql))->relation =
            keep(c, mart->table.name);
}

void assay_artifacts_compile(assay_job *job, assay_project *project, assay_dialect dialect,
                             assay_queries *out)
{
    if (project->diag.issues.count)
        return;
    const Assay__V1__MetricQuery *query = ((assay_checked *)job->state)->request->query;
    size_t count_before = out ? out->count : 0;
    assay_model_files files = {project->files.items, project->files.count};
    compiler c = {job->arena, project, dialect, assay_member_entity_model(files)->name.ptr, out};
    if (query)
        add_metric_query(&c, query);
    else if (dialect != ASSAY_DIALECT_COUNT)
        assay_project_write(project, dialect, out ? add_artifact : NULL, &c);
    if (out && project->diag.issues.count)
        out->count = count_before;
}

/* Check and Compile: the last stage of each, which brings in a dialect. */
#include "server/rpc/artifacts.h"

#include "core/base/utf8.h"
#include "server/wire/message.h"

static void give_reports(assay_job *job)
{
    const assay_checked *checked = job->state;
    bool is_named = checked->dialect != ASSAY_DIALECT_COUNT;
    for (size_t i = 0; i < checked->request->n_documents; i++) {
        const assay_document *d = &checked->documents[i];
        ASSAY_EACH (output, d->definition->plan.outputs) {
            assay_sql_target *target = assay_document_target(job, d, output, checked->dialect);
            if (is_named)
                assay_sql_lower(&d->definition->diag, target, output);
            else
                assay_check_runs(d->definition, output, *target);
        }
    }
    ASSAY_EACH (p, checked->projects)
        assay_artifacts_compile(job, p->project, checked->dialect, NULL);
    Assay__V1__CheckResponse *reply =
        assay_message_new(job->arena, &assay__v1__check_response__descriptor);
    reply->valid = assay_checked_report(job, &reply->documents);
    reply->n_documents = checked->report_count;
    reply->is_recalled = job->has_recalled;
    reply->warnings = job->warnings.items;
    reply->n_warnings = job->warnings.count;
    job->reply = &reply->base;
}

void assay_check_documents(assay_job *job)
{
    assay_check_begin(job, job->request, give_reports);
}

/* The request's, or else that of the source which `schema` is from. False sets the job's error. */
static bool choose_dialect(assay_job *job, const assay_connection *connection,
                           const assay_schema *schema, assay_dialect *out)
{
    *out = ((assay_checked *)job->state)->dialect;
    if (*out == ASSAY_DIALECT_COUNT)
        *out = schema ? assay_dialect_named(assay_str_of(schema->engine)) : ASSAY_DUCKDB;
    return *out != ASSAY_DIALECT_COUNT ||
           assay_fail(&job->error, ASSAY_E_INVALID_ARGUMENT,
                      "a dialect is needed, since connection %s does not say which engine it is of",
                      assay_quote(job->arena, assay_str_of(connection->id)));
}

static bool add_queries(assay_job *job, size_t index, assay_queries *out)
{
    const assay_checked *checked = job->state;
    const assay_document *d = &checked->documents[index];
    size_t count_before = out->count;
    ASSAY_EACH (output, d->definition->plan.outputs) {
        assay_sql_target *target = assay_document_target(job, d, output, checked->dialect);
        if (!choose_dialect(job, d->connection, output->schema, &target->dialect))
            return false;
        assay_sql *sql = assay_sql_lower(&d->definition->diag, target, output);
        if (d->definition->diag.issues.count)
            continue;
        Assay__V1__Query *query = assay_message_new(job->arena, &assay__v1__query__descriptor);
        query->document = checked->request->documents[index]->name;
        assay_message_set_text(job->arena, &query->base, &query->resource, output->name);
        query->dialect = assay_message_string(assay_dialect_names[target->dialect]);
        query->sql = assay_message_string(assay_sql_text(sql));
        ASSAY_PUSH(job->arena, *out, query);
    }
    if (d->definition->diag.issues.count)
        out->count = count_before;
    return true;
}

static bool add_project(assay_job *job, const assay_checked_project *p, assay_queries *out)
{
    assay_project *project = p->project;
    if (project->diag.issues.count)
        return true;
    const assay_schema *schema = NULL;
    ASSAY_EACH (input, project->inputs)
        schema = schema ? schema : (*input)->found.schema;
    assay_dialect dialect;
    if (!choose_dialect(job, p->connection, schema, &dialect))
        return false;
    assay_artifacts_compile(job, project, dialect, out);
    ASSAY_EACH (note, project->notes)
        ASSAY_PUSH(job->arena, job->warnings, assay_message_string(*note));
    return true;
}

static void give_queries(assay_job *job)
{
    const assay_checked *checked = job->state;
    assay_queries all = {0};
    for (size_t i = 0; i < checked->request->n_documents; i++)
        if (!add_queries(job, i, &all))
            return;
    ASSAY_EACH (p, checked->projects)
        if (!add_project(job, p, &all))
            return;
    Assay__V1__CompileResponse *reply =
        assay_message_new(job->arena, &assay__v1__compile_response__descriptor);
    reply->valid = assay_checked_report(job, &reply->documents);
    reply->n_documents = checked->report_count;
    reply->queries = all.items;
    reply->n_queries = all.count;
    reply->warnings = job->warnings.items;
    reply->n_warnings = job->warnings.count;
    job->reply = &reply->base;
}

void assay_compile_documents(assay_job *job)
{
    const Assay__V1__CheckRequest *request = job->request;
    bool is_partial = request->recall_columns;
    for (size_t i = 0; i < request->n_documents; i++)
        is_partial |= request->documents[i]->focus != NULL;
    if (is_partial)
        assay_fail(&job->error, ASSAY_E_INVALID_ARGUMENT,
                   "SQL needs a whole check, with no focus and no recall_columns");
    else
        assay_check_begin(job, request, give_queries);
}

/* Check and Compile: the last stage of each, which brings in a dialect. */
#include "server/rpc/check.h"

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
    Assay__V1__CheckResponse *reply =
        assay_message_new(job->arena, &assay__v1__check_response__descriptor);
    reply->n_documents = checked->request->n_documents;
    reply->valid = assay_checked_report(job, &reply->documents);
    reply->warnings = job->warnings.items;
    reply->n_warnings = job->warnings.count;
    job->reply = &reply->base;
}

void assay_check_documents(assay_job *job)
{
    assay_check_begin(job, job->request, give_reports);
}

typedef ASSAY_VEC(Assay__V1__Query *) queries;

static bool add_queries(assay_job *job, size_t index, queries *out)
{
    const assay_checked *checked = job->state;
    const assay_document *d = &checked->documents[index];
    size_t count_before = out->count;
    ASSAY_EACH (output, d->definition->plan.outputs) {
        assay_sql_target *target = assay_document_target(job, d, output, checked->dialect);
        if (target->dialect == ASSAY_DIALECT_COUNT)
            target->dialect = assay_dialect_named(assay_str_of(target->source.schema->engine));
        if (target->dialect == ASSAY_DIALECT_COUNT)
            return assay_fail(
                &job->error, ASSAY_E_INVALID_ARGUMENT,
                "a dialect is needed, since connection %s does not say which engine it is of",
                assay_quote(job->arena, assay_str_of(d->connection->id)));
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

static void give_queries(assay_job *job)
{
    const assay_checked *checked = job->state;
    queries all = {0};
    for (size_t i = 0; i < checked->request->n_documents; i++)
        if (!add_queries(job, i, &all))
            return;
    Assay__V1__CompileResponse *reply =
        assay_message_new(job->arena, &assay__v1__compile_response__descriptor);
    reply->n_documents = checked->request->n_documents;
    reply->valid = assay_checked_report(job, &reply->documents);
    reply->queries = all.items;
    reply->n_queries = all.count;
    reply->warnings = job->warnings.items;
    reply->n_warnings = job->warnings.count;
    job->reply = &reply->base;
}

void assay_compile_documents(assay_job *job)
{
    assay_check_begin(job, job->request, give_queries);
}

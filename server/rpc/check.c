/* Check: parses every text, reads the resources that they name, and then checks each. */
#include "server/rpc/job.h"

#include "core/base/utf8.h"
#include "server/rpc/report.h"
#include "server/wire/message.h"

typedef struct {
    assay_str text;
    assay_definition *definition;
    assay_need **needs; /* One for each of the definition's inputs. */
} document;

static void give_reports(assay_job *job)
{
    const Assay__V1__CheckRequest *request = job->request;
    Assay__V1__CheckResponse *reply =
        assay_message_new(job->arena, &assay__v1__check_response__descriptor);
    reply->valid = true;
    reply->n_documents = request->n_documents;
    reply->documents =
        assay_message_list(job->arena, &assay__v1__document_report__descriptor, reply->n_documents);

    size_t names_compared = 0; /* One budget of suggestions for the whole call. */
    for (size_t i = 0; i < reply->n_documents; i++) {
        const document *d = (document *)job->state + i;
        for (size_t j = 0; j < d->definition->inputs.count; j++) {
            assay_input *input = &d->definition->inputs.items[j];
            const assay_need *need = d->needs[j];
            if (!need->instead) {
                input->schema = &need->found->schema;
                continue;
            }
            input->absence = assay_job_absence(job, need);
            input->alternatives = need->instead->found->resources.items;
            input->alternative_count = need->instead->found->resources.count;
        }
        d->definition->diag.names_compared += names_compared;
        assay_check(d->definition);
        names_compared = d->definition->diag.names_compared;

        reply->documents[i]->name = request->documents[i]->name;
        assay_report_definition(d->definition, d->text, request->with_types, reply->documents[i]);
        reply->valid = reply->valid && reply->documents[i]->valid;
    }
    job->reply = &reply->base;
}

static const assay_connection *connection_of(assay_job *job, const Assay__V1__Document *given)
{
    const Assay__V1__CheckRequest *request = job->request;
    const char *id =
        *given->source_connection_id ? given->source_connection_id : request->source_connection_id;
    const char *by_pattern = *id ? NULL : assay_config_source_of(job->config, given->name);
    return assay_job_connection(job, by_pattern ? by_pattern : id);
}

/* A definition may name the resource "". No source has one, and asking for it gives the list. */
static assay_need *need_input(assay_job *job, const assay_connection *connection, assay_str name)
{
    assay_need *need = assay_job_need(job, connection, name);
    if (name.len)
        return need;
    assay_need *missing = ASSAY_NEW(job->arena, assay_need);
    *missing = (assay_need){.connection = connection, .resource = name, .instead = need};
    return missing;
}

static bool parse_document(assay_job *job, const Assay__V1__Document *given, document *out)
{
    const Assay__V1__CheckRequest *request = job->request;
    assay_str name = assay_str_of(given->name);
    if (*given->text && given->data.len)
        return assay_fail(&job->error, ASSAY_E_INVALID_ARGUMENT,
                          "the document %s has both text and data", assay_quote(job->arena, name));
    out->text = given->data.len ? (assay_str){(const char *)given->data.data, given->data.len}
                                : assay_str_of(given->text);
    assay_options options = {
        .only = assay_str_of(request->resource),
        .must_name_it = true,
        .skip_if_unrecognized = given->skip_if_unrecognized,
    };
    out->definition = assay_parse_text(job->arena, name, out->text, options);
    if (!out->definition->format)
        return true;

    const assay_connection *connection = connection_of(job, given);
    if (!connection)
        return false;
    out->needs = ASSAY_NEW_ARRAY(job->arena, assay_need *, out->definition->inputs.count);
    for (size_t i = 0; i < out->definition->inputs.count; i++)
        out->needs[i] = need_input(job, connection, out->definition->inputs.items[i].name);
    return true;
}

void assay_check_documents(assay_job *job)
{
    const Assay__V1__CheckRequest *request = job->request;
    if (request->n_documents == 0) {
        assay_fail(&job->error, ASSAY_E_INVALID_ARGUMENT, "documents is required");
        return;
    }
    document *documents = ASSAY_NEW_ARRAY(job->arena, document, request->n_documents);
    for (size_t i = 0; i < request->n_documents; i++)
        if (!parse_document(job, request->documents[i], &documents[i]))
            return;
    job->state = documents;
    job->then = give_reports;
}

/* Check: parses every text, reads the resources that they name and checks each. Then it reads what
 * only a check can show to matter, the table of rates and doubtful declarations, and reports. */
#include "server/rpc/strays.h"

#include "core/base/utf8.h"
#include "core/doc/read.h"
#include "server/base/issues.h"
#include "server/rpc/report.h"
#include "server/wire/message.h"

typedef struct {
    assay_str text;
    assay_definition *definition;
    const assay_connection *connection;
    assay_need **needs; /* One for each of the definition's inputs. */
    const assay_need *rates[2];

    /* Only in the first document that reads a connection with declarations. */
    const assay_need *list;
    assay_suspects suspects;
} document;

typedef struct {
    const assay_declarations *declarations;
    bool is_given, is_listed;
} source;

typedef struct {
    document *documents;
    source *sources; /* One for each connection. */
} checker;

static source *source_of(const assay_job *job, const assay_connection *connection)
{
    return ((checker *)job->state)->sources + (connection - job->config->connections.items);
}

static void check_rates(assay_job *job, const document *d)
{
    assay_input table = {0};
    if (!assay_job_fill(job, d->rates[0], &table))
        assay_job_fill(job, d->rates[1], &table);
    assay_check_rates(d->definition, job->catalog->rates, &table);
}

static void give_reports(assay_job *job)
{
    const Assay__V1__CheckRequest *request = job->request;
    Assay__V1__CheckResponse *reply =
        assay_message_new(job->arena, &assay__v1__check_response__descriptor);
    reply->valid = true;
    reply->n_documents = request->n_documents;
    reply->documents =
        assay_message_list(job->arena, &assay__v1__document_report__descriptor, reply->n_documents);
    for (size_t i = 0; i < reply->n_documents; i++) {
        const document *d = &((checker *)job->state)->documents[i];
        if (d->rates[0])
            check_rates(job, d);
        assay_suspects_report(job, d->suspects, d->definition);
        reply->documents[i]->name = request->documents[i]->name;
        assay_report_definition(d->definition, d->text, request->with_types, reply->documents[i]);
        reply->valid = reply->valid && reply->documents[i]->valid;
    }
    reply->warnings = job->warnings.items;
    reply->n_warnings = job->warnings.count;
    job->reply = &reply->base;
}

/* A warehouse in layers keeps its rates in the one named silver. */
static void need_rates(assay_job *job, document *d)
{
    assay_str name = job->catalog->rates->relation;
    const char *layered = assay_format(job->arena, "silver.%.*s", ASSAY_STR_ARG(name));
    d->rates[0] = assay_job_need(job, d->connection, assay_str_of(layered));
    d->rates[1] = assay_job_need(job, d->connection, name);
}

static void check_definitions(assay_job *job)
{
    const Assay__V1__CheckRequest *request = job->request;
    size_t names_compared = 0; /* One budget of suggestions for the whole call. */
    for (size_t i = 0; i < request->n_documents; i++) {
        document *d = &((checker *)job->state)->documents[i];
        for (size_t j = 0; j < d->definition->inputs.count; j++) {
            assay_job_fill(job, d->needs[j], &d->definition->inputs.items[j]);
            d->definition->inputs.items[j].declarations =
                source_of(job, d->connection)->declarations;
        }
        d->definition->diag.names_compared += names_compared;
        assay_check(d->definition, job->catalog);
        names_compared = d->definition->diag.names_compared;

        if (d->definition->first_conversion)
            need_rates(job, d);
        if (d->list)
            d->suspects =
                assay_suspect_unlisted(job, d->list, source_of(job, d->connection)->declarations);
    }
    job->then = give_reports;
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

static bool text_of(assay_job *job, const Assay__V1__Document *given, assay_str *out)
{
    *out = given->data.len ? (assay_str){(const char *)given->data.data, given->data.len}
                           : assay_str_of(given->text);
    return !(*given->text && given->data.len) ||
           assay_fail(&job->error, ASSAY_E_INVALID_ARGUMENT,
                      "the document %s has both text and data",
                      assay_quote(job->arena, assay_str_of(given->name)));
}

static bool parse_document(assay_job *job, const Assay__V1__Document *given, document *out)
{
    const Assay__V1__CheckRequest *request = job->request;
    if (!text_of(job, given, &out->text))
        return false;
    assay_options options = {
        .only = assay_str_of(request->resource),
        .must_name_it = true,
        .skip_if_unrecognized = given->skip_if_unrecognized,
    };
    out->definition = assay_parse_text(job->arena, assay_str_of(given->name), out->text, options);
    if (!out->definition->format)
        return true;

    out->connection = connection_of(job, given);
    if (!out->connection)
        return false;
    size_t count = out->definition->inputs.count;
    out->needs = ASSAY_NEW_ARRAY(job->arena, assay_need *, count);
    for (size_t i = 0; i < count; i++)
        out->needs[i] = need_input(job, out->connection, out->definition->inputs.items[i].name);
    source *s = source_of(job, out->connection);
    if (count && s->declarations->resources.count && !s->is_listed) {
        out->list = assay_job_need(job, out->connection, ASSAY_STR(""));
        s->is_listed = true;
    }
    return true;
}

/* Reads the call's own catalog, or its declarations for one connection. Like the daemon's, they are
 * configuration, so a fault in them is an error. */
static bool read_setting(assay_job *job, const Assay__V1__Document *given, assay_declarations *out)
{
    assay_diag diag = {.arena = job->arena};
    const char *name = *given->name ? given->name : out ? "declarations" : "catalog";
    assay_str text;
    if (!text_of(job, given, &text))
        return false;
    const assay_node *root = assay_read_text(&diag, assay_str_of(name), text);
    if (root && out)
        *out = assay_declarations_parse(&diag, root);
    else if (root)
        job->catalog = assay_catalog_parse(&diag, root);
    return diag.issues.count == 0 ||
           assay_fail_with_issues(&job->error, ASSAY_E_INVALID_ARGUMENT, name, text, &diag);
}

static bool read_settings(assay_job *job)
{
    const Assay__V1__CheckRequest *request = job->request;
    ASSAY_EACH (connection, job->config->connections)
        source_of(job, connection)->declarations = &connection->declarations;
    for (size_t i = 0; i < request->n_declarations; i++) {
        const Assay__V1__Document *given = request->declarations[i];
        const assay_connection *connection =
            assay_job_connection(job, *given->source_connection_id ? given->source_connection_id
                                                                   : request->source_connection_id);
        assay_declarations *declarations = ASSAY_NEW(job->arena, assay_declarations);
        if (!connection || !read_setting(job, given, declarations))
            return false;
        if (source_of(job, connection)->is_given)
            return assay_fail(&job->error, ASSAY_E_INVALID_ARGUMENT,
                              "there are two sets of declarations for %s",
                              assay_quote(job->arena, assay_str_of(connection->id)));
        *source_of(job, connection) = (source){declarations, .is_given = true};
    }
    if (request->catalog)
        job->warnings.count = 0; /* They are about the daemon's catalog. */
    return !request->catalog || read_setting(job, request->catalog, NULL);
}

void assay_check_documents(assay_job *job)
{
    const Assay__V1__CheckRequest *request = job->request;
    if (request->n_documents == 0) {
        assay_fail(&job->error, ASSAY_E_INVALID_ARGUMENT, "documents is required");
        return;
    }
    checker *c = job->state = ASSAY_NEW(job->arena, checker);
    c->documents = ASSAY_NEW_ARRAY(job->arena, document, request->n_documents);
    c->sources = ASSAY_NEW_ARRAY(job->arena, source, job->config->connections.count);
    if (!read_settings(job))
        return;
    for (size_t i = 0; i < request->n_documents; i++)
        if (!parse_document(job, request->documents[i], &c->documents[i]))
            return;
    job->then = check_definitions;
}

/* ListConnections and ListResources. */
#include "server/rpc/job.h"

#include "server/rpc/report.h"
#include "server/wire/message.h"

void assay_list_connections(assay_job *job)
{
    Assay__V1__ListConnectionsResponse *reply =
        assay_message_new(job->arena, &assay__v1__list_connections_response__descriptor);
    reply->connections = assay_message_list(job->arena, &assay__v1__connection__descriptor,
                                            job->config->connections.count);
    ASSAY_EACH (connection, job->config->connections) {
        Assay__V1__Connection *out = reply->connections[reply->n_connections++];
        out->id = assay_message_string(connection->id);
        out->kind = assay_message_string(connection->kind_name);
    }
    job->reply = &reply->base;
}

static Assay__V1__ListResourcesResponse *new_listing(assay_job *job, size_t capacity)
{
    Assay__V1__ListResourcesResponse *reply =
        assay_message_new(job->arena, &assay__v1__list_resources_response__descriptor);
    reply->resources = assay_message_list(job->arena, &assay__v1__resource__descriptor, capacity);
    job->reply = &reply->base;
    return reply;
}

static Assay__V1__Resource *add_resource(assay_job *job, Assay__V1__ListResourcesResponse *listing,
                                         assay_str name)
{
    Assay__V1__Resource *out = listing->resources[listing->n_resources++];
    assay_message_set_text(job->arena, &out->base, &out->name, name);
    return out;
}

static void give_names(assay_job *job)
{
    const assay_description *list = job->needs.items[0]->found;
    Assay__V1__ListResourcesResponse *reply = new_listing(job, list->resources.count);
    ASSAY_EACH (name, list->resources)
        add_resource(job, reply, *name);
}

/* A resource that was dropped after it was listed is left out. */
static void give_all_columns(assay_job *job)
{
    Assay__V1__ListResourcesResponse *reply = new_listing(job, job->needs.count);
    for (size_t i = 1; i < job->needs.count; i++) {
        const assay_need *need = job->needs.items[i];
        if (!need->instead)
            assay_report_schema(job->arena, &need->found->schema,
                                add_resource(job, reply, need->resource));
    }
}

static void need_all_columns(assay_job *job)
{
    const assay_need *list = job->needs.items[0];
    ASSAY_EACH (name, list->found->resources)
        assay_job_need(job, list->connection, *name);
    job->then = give_all_columns;
}

static void give_chosen_columns(assay_job *job)
{
    const Assay__V1__ListResourcesRequest *request = job->request;
    Assay__V1__ListResourcesResponse *reply = new_listing(job, request->n_resources);
    assay_need **needs = job->state;
    for (size_t i = 0; i < request->n_resources; i++) {
        const assay_schema *schema = assay_job_schema(job, needs[i]);
        if (!schema)
            return;
        assay_report_schema(job->arena, schema, add_resource(job, reply, needs[i]->resource));
    }
}

void assay_list_resources(assay_job *job)
{
    const Assay__V1__ListResourcesRequest *request = job->request;
    const assay_connection *connection = assay_job_connection(job, request->source_connection_id);
    if (!connection)
        return;
    if (request->n_resources) {
        job->state = assay_job_need_all(job, connection, request->resources, request->n_resources);
        job->then = give_chosen_columns;
    } else {
        assay_job_need(job, connection, ASSAY_STR(""));
        job->then = request->with_columns ? need_all_columns : give_names;
    }
}

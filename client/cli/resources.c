/* Asking for resources, and writing them as JSON. */
#include "client/cli/resources.h"

#include "client/cli/json.h"
#include "core/base/map.h"

Assay__V1__ListResourcesResponse *assay_resources_list(assay_cli *cli, const assay_project *project)
{
    if (cli->flags[ASSAY_FLAG_RESOURCE])
        ASSAY_PUSH(cli->arena, cli->operands, cli->flags[ASSAY_FLAG_RESOURCE]);

    Assay__V1__ListResourcesRequest request = ASSAY__V1__LIST_RESOURCES_REQUEST__INIT;
    request.source_connection_id = project->source;
    request.with_columns = true;
    request.resources = ASSAY_NEW_ARRAY(cli->arena, char *, cli->operands.count);
    assay_map seen = {0}; /* A snapshot with a repeated key would not read back. */
    ASSAY_EACH (name, cli->operands)
        if (!assay_map_put(cli->arena, &seen, assay_str_of(*name), *name))
            request.resources[request.n_resources++] = *name;

    assay_client_error error;
    Assay__V1__ListResourcesResponse *listing =
        assay_client_list_resources(project->client, &request, &error);
    if (!listing)
        assay_project_fail(cli, project, &error);
    return listing;
}

static void put_column(yajl_gen json, const Assay__V1__Column *column, bool with_native_type)
{
    yajl_gen_map_open(json);
    assay_put_string(json, "name", column->name);
    assay_put_string(json, "logical_type", column->logical_type);
    if (column->precision) {
        assay_put_integer(json, "precision", column->precision);
        assay_put_integer(json, "scale", column->scale);
    }
    assay_put_bool(json, "is_nullable", column->is_nullable);
    assay_put_bool(json, "is_primary_key", column->is_primary_key);
    if (with_native_type && *column->native_type)
        assay_put_string(json, "native_type", column->native_type);
    yajl_gen_map_close(json);
}

void assay_resources_write(assay_cli *cli, const Assay__V1__ListResourcesResponse *listing,
                           bool with_native_types, FILE *stream)
{
    yajl_gen json = assay_put_begin(cli, stream);
    assay_put_key(json, "resources");
    yajl_gen_map_open(json);
    for (size_t i = 0; i < listing->n_resources; i++) {
        const Assay__V1__Resource *resource = listing->resources[i];
        assay_put_key(json, resource->name);
        yajl_gen_array_open(json);
        for (size_t j = 0; j < resource->n_columns; j++)
            put_column(json, resource->columns[j], with_native_types);
        yajl_gen_array_close(json);
    }
    yajl_gen_map_close(json);
    assay_put_end(json);
}

/* Choosing which declared names to ask the source about. */
#include "server/rpc/strays.h"

assay_suspects assay_suspect_unlisted(assay_job *job, const assay_need *list,
                                      const assay_declarations *declarations)
{
    assay_suspects suspects = {0};
    ASSAY_EACH (declared, declarations->resources)
        if (!assay_description_lists(list->found, (*declared)->name->text))
            ASSAY_PUSH(job->arena, suspects,
                       assay_job_need(job, list->connection, (*declared)->name->text));
    return suspects;
}

static assay_str without_schema(assay_str name)
{
    const char *dot = memrchr(name.ptr, '.', name.len);
    return dot ? assay_str_from(name, (size_t)(dot + 1 - name.ptr)) : name;
}

assay_suspects assay_suspect_similar(assay_job *job, const assay_need *resource,
                                     const assay_declarations *declarations)
{
    assay_suspects suspects = {0};
    const assay_str *names = resource->found->schema.names;
    const assay_map *by_name = &declarations->by_name;
    if (assay_map_get(by_name, resource->resource) || assay_map_get(by_name, names[0]) ||
        assay_map_get(by_name, names[1]))
        return suspects;
    ASSAY_EACH (declared, declarations->resources) {
        assay_str name = (*declared)->name->text;
        assay_closest closest = assay_closest_to(without_schema(resource->resource));
        assay_closest_offer(&closest, without_schema(name));
        if (closest.best.ptr)
            ASSAY_PUSH(job->arena, suspects, assay_job_need(job, resource->connection, name));
    }
    return suspects;
}

void assay_suspects_report(assay_job *job, assay_suspects suspects, assay_definition *definition)
{
    ASSAY_EACH (suspect, suspects) {
        assay_input input = {0};
        if (!assay_job_fill(job, *suspect, &input) && input.absence)
            assay_check_stray(definition, &input);
    }
}

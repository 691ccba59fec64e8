/* From buffers to the requests of the API. */
#include "client/lsp/session.h"

#include "client/cli/paths.h"
#include "client/cli/settings.h"
#include "server/wire/message.h"

char *assay_request_name(assay_arena *arena, const assay_site *site, const char *folder,
                         const char *base_name)
{
    const char *root = site->workspace.root;
    return assay_path_label(arena,
                            assay_path_relative(arena, root ? root : folder, folder, base_name));
}

const char *assay_request_source(assay_arena *arena, const assay_buffer *buffer)
{
    const assay_whole *whole = buffer->whole;
    const assay_workspace *workspace = &whole->site->workspace;
    if (*workspace->source)
        return workspace->source;
    return assay_message_string(
        whole->source
            ? whole->source
            : assay_config_source_of(
                  workspace->config,
                  assay_request_name(arena, whole->site, buffer->folder, buffer->base_name)));
}

Assay__V1__Document *assay_request_document(assay_arena *arena, const assay_buffer *buffer)
{
    Assay__V1__Document *document = assay_message_new(arena, &assay__v1__document__descriptor);
    document->name =
        assay_request_name(arena, buffer->whole->site, buffer->folder, buffer->base_name);
    document->data = (ProtobufCBinaryData){buffer->text.len, (uint8_t *)buffer->text.ptr};
    document->skip_if_unrecognized = !buffer->is_ours;
    return document;
}

Assay__V1__CheckRequest *assay_request_check(const assay_session *s, assay_arena *arena,
                                             const assay_buffer *buffer, uint64_t since)
{
    const assay_whole *whole = buffer->whole;
    Assay__V1__CheckRequest *request =
        assay_message_new(arena, &assay__v1__check_request__descriptor);
    request->documents = ASSAY_NEW_ARRAY(arena, Assay__V1__Document *, whole->open_count);
    request->documents[request->n_documents++] = assay_request_document(arena, buffer);
    ASSAY_EACH_BUFFER (other, s)
        if (other != buffer && other->whole == whole && other->changed_at > since)
            request->documents[request->n_documents++] = assay_request_document(arena, other);
    request->source_connection_id = assay_message_string(assay_request_source(arena, buffer));
    request->project_id = assay_format(arena, "%s", assay_whole_id(whole));
    request->recall_columns = true;

    /* If the catalog cannot be read, that goes to the editor's log, and the daemon's own serves. */
    assay_cli cli = s->cli;
    if (whole->site->workspace.is_remote && buffer->is_ours)
        assay_settings_attach(&cli, &whole->site->workspace, arena, request);
    return request;
}

Assay__V1__CheckRequest *assay_request_at(const assay_session *s, const assay_buffer *buffer,
                                          assay_span focus)
{
    Assay__V1__CheckRequest *request =
        assay_request_check(s, s->cli.arena, buffer, buffer->whole->kept_at);
    Assay__V1__Extent *extent = assay_message_new(s->cli.arena, &assay__v1__extent__descriptor);
    extent->start = (int32_t)focus.start;
    extent->end = (int32_t)focus.end;
    request->documents[0]->focus = extent;
    return request;
}

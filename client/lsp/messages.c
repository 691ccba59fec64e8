/* Messages to the editor, and the memory that outlives a turn. */
#include "client/lsp/session.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    MESSAGE_TYPE_WARNING = 2
};

assay_buf assay_lsp_notification(const assay_session *s, const char *method)
{
    assay_buf out = {.arena = s->cli.arena};
    assay_lsp_put(&out, "{'jsonrpc':'2.0','method':%s,'params':", method);
    return out;
}

/* An editor that has left has closed the input too, which ends the loop. */
void assay_lsp_send(assay_buf *message)
{
    assay_lsp_put(message, "}");
    assay_frame_write(STDOUT_FILENO, assay_buf_str(message));
}

void assay_lsp_complain(assay_session *s, const char *complaint)
{
    if (s->complaint && strcmp(s->complaint, complaint) == 0)
        return;
    assay_lsp_keep(s, &s->complaint, complaint);
    assay_buf out = assay_lsp_notification(s, "window/showMessage");
    assay_lsp_put(&out, "{'type':%d,'message':%s}", MESSAGE_TYPE_WARNING,
                  assay_format(out.arena, "assay: %s", complaint));
    assay_lsp_send(&out);
}

void *assay_lsp_alloc(const assay_session *s, size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        assay_arena_fail(s->cli.arena);
    return memory;
}

void assay_lsp_keep(const assay_session *s, char **slot, const char *text)
{
    free(*slot);
    *slot = text ? memcpy(assay_lsp_alloc(s, strlen(text) + 1), text, strlen(text) + 1) : NULL;
}

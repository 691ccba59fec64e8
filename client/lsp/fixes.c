/* A last look at a quick fix, which an editor applies unseen. */
#include "client/lsp/session.h"

#include "core/doc/read.h"
#include "core/doc/trail.h"
#include "server/wire/message.h"

/* Whether the span is of a whole scalar with an anchor, folds or escapes, which would be lost. */
static bool is_more_than_name(assay_arena *arena, const assay_node *root, assay_span span)
{
    assay_trail trail = assay_trail_to(arena, root, span.start);
    const assay_node *token = assay_trail_token(&trail);
    return token && token->kind == ASSAY_NODE_STRING && span.start == token->span.start &&
           span.end == token->span.end &&
           span.end - span.start != token->text.len + (token->is_plain ? 0 : 2);
}

static const assay_node *tree_of(assay_arena *arena, const assay_buffer *buffer, assay_str text)
{
    return assay_read_text(&(assay_diag){.arena = arena}, assay_str_of(buffer->base_name), text);
}

typedef struct {
    const assay_buffer *buffer;
    bool is_respelling, is_safe;
    assay_span span;
    const char *added;
} fix;

static void vet(assay_arena *scratch, void *context)
{
    fix *f = context;
    assay_str text = f->buffer->text;
    const assay_node *root = tree_of(scratch, f->buffer, text);
    f->is_safe =
        !f->is_respelling ||
        !is_more_than_name(scratch, root ? root : assay_read_leniently(scratch, text, 0), f->span);
    if (!f->is_safe || !root)
        return;
    assay_buf fixed = {.arena = scratch};
    assay_buf_add(&fixed, (assay_str){text.ptr, f->span.start});
    assay_buf_add_text(&fixed, f->added);
    assay_buf_add(&fixed, assay_str_from(text, f->span.end));
    f->is_safe = tree_of(scratch, f->buffer, assay_buf_str(&fixed));
}

Assay__V1__Edit *assay_fix_vet(assay_arena *arena, const assay_buffer *buffer,
                               Assay__V1__Edit *edit, bool is_respelling)
{
    fix f = {buffer, is_respelling, false, assay_span_offsets(edit->span), edit->new_text};
    if (*edit->document)
        return edit;
    if (f.span.start <= f.span.end && f.span.end <= buffer->text.len)
        assay_arena_lend(arena, vet, &f);
    return f.is_safe ? edit : NULL;
}

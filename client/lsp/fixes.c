/* A last look at a quick fix, which an editor applies unseen. */
#include "client/lsp/session.h"

#include "core/base/utf8.h"
#include "core/doc/read.h"
#include "core/doc/trail.h"
#include "server/wire/message.h"

static assay_str part_of(assay_str text, size_t start, size_t end)
{
    return (assay_str){text.ptr + start, end - start};
}

static uint32_t line_start(assay_str text, uint32_t offset)
{
    const char *end = memrchr(text.ptr, '\n', offset);
    return end ? (uint32_t)(end + 1 - text.ptr) : 0;
}

/* A removal reaches up to the next entry, whose comments stand before it. */
static assay_span spare_comments(assay_str text, assay_span span)
{
    assay_span lines = {line_start(text, span.start), line_start(text, span.end)};
    if (!assay_str_equal(part_of(text, lines.start, span.start),
                         part_of(text, lines.end, span.end)))
        return span;
    while (lines.end > span.start) {
        uint32_t start = line_start(text, lines.end - 1);
        assay_str line = assay_str_trim(part_of(text, start, lines.end));
        if (line.len && *line.ptr != '#')
            return lines;
        lines.end = start;
    }
    return span;
}

/* What to write for a misspelt name, or NULL. Within SQL it takes no quotes. A scalar with folds or
 * escapes has no places inside it, so there the span may be of far more than the name. */
static const char *respelling(assay_arena *arena, const assay_node *root, assay_span span,
                              const char *text)
{
    assay_trail trail = assay_trail_to(arena, root, span.start);
    const assay_node *token = assay_trail_token(&trail);
    if (!token || token->kind != ASSAY_NODE_STRING || span.start == span.end ||
        span.start < token->span.start || span.end > token->span.end)
        return text;
    size_t length = token->span.end - token->span.start;
    if (span.end - span.start == length)
        return length == token->text.len + (token->is_plain ? 0 : 2) ? text : NULL;
    return *text == '"' ? assay_format(arena, "%.*s", (int)strlen(text) - 2, text + 1) : text;
}

static const assay_node *tree_of(assay_arena *arena, const assay_buffer *buffer, assay_str text)
{
    return assay_read_text(&(assay_diag){.arena = arena}, assay_str_of(buffer->base_name), text);
}

typedef struct {
    assay_arena *arena; /* For `added`. */
    const assay_buffer *buffer;
    bool is_respelling;
    assay_span span;
    const char *added; /* NULL once it is found unsafe. */
} fix;

static void vet(assay_arena *scratch, void *context)
{
    fix *f = context;
    assay_str text = f->buffer->text;
    const assay_node *root = tree_of(scratch, f->buffer, text);
    if (!*f->added)
        f->span = spare_comments(text, f->span);
    else if (f->is_respelling)
        f->added = respelling(f->arena, root ? root : assay_read_leniently(scratch, text, 0),
                              f->span, f->added);
    if (!f->added || !root)
        return;
    assay_buf fixed = {.arena = scratch};
    assay_buf_add(&fixed, part_of(text, 0, f->span.start));
    assay_buf_add_text(&fixed, f->added);
    assay_buf_add(&fixed, assay_str_from(text, f->span.end));
    if (!tree_of(scratch, f->buffer, assay_buf_str(&fixed)))
        f->added = NULL;
}

Assay__V1__Edit *assay_fix_vet(assay_arena *arena, const assay_buffer *buffer,
                               Assay__V1__Edit *edit, bool is_respelling)
{
    fix f = {arena, buffer, is_respelling, assay_span_offsets(edit->span), edit->new_text};
    if (*edit->document)
        return edit;
    if (f.span.start > f.span.end || f.span.end > buffer->text.len)
        return NULL;
    assay_arena_lend(arena, vet, &f);
    if (!f.added)
        return NULL;
    Assay__V1__Edit *out = assay_message_new(arena, &assay__v1__edit__descriptor);
    out->span = assay_span_in(&(assay_locator){arena, .text = buffer->text}, f.span);
    out->span->start->offset = (int32_t)f.span.start;
    out->span->end->offset = (int32_t)f.span.end;
    out->new_text = assay_message_string(f.added);
    return out;
}

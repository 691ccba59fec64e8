/* Spelling a path. */
#include "core/diag/path.h"

#include "core/base/utf8.h"

enum {
    PUNCTUATION_BYTES = 8, /* Room for a dot, brackets, quotes or a short index, and a NUL. */
};

static bool has_control_character(assay_str text)
{
    for (size_t i = 0; i < text.len; i++)
        if ((unsigned char)text.ptr[i] < ' ')
            return true;
    return false;
}

static void add_key(assay_buf *text, assay_str key)
{
    assay_buf_add_char(text, '[');
    assay_buf_add_quoted(text, key);
    assay_buf_add_char(text, ']');
}

assay_str assay_path_text(assay_arena *arena, assay_path *path)
{
    if (!path)
        return ASSAY_STR("definition");
    if (path->text.ptr)
        return path->text;

    assay_str prefix = path->parent ? assay_path_text(arena, path->parent) : ASSAY_STR("");
    assay_buf text = {.arena = arena};
    ASSAY_RESERVE(arena, text, prefix.len + path->field.len + path->key.len + PUNCTUATION_BYTES);
    assay_buf_add(&text, prefix);
    if (has_control_character(path->field)) { /* An unknown key can be anything. */
        add_key(&text, path->field);
    } else {
        if (prefix.len && path->parent->is_document)
            assay_buf_add_text(&text, ": ");
        else if (prefix.len && (path->field.len || !path->has_index))
            assay_buf_add_char(&text, '.');
        assay_buf_add(&text, path->field);
    }
    if (path->key.ptr)
        add_key(&text, path->key);
    if (path->has_index) {
        assay_buf_add_char(&text, '[');
        assay_buf_add_number(&text, path->index);
        assay_buf_add_char(&text, ']');
    }
    return path->text = assay_buf_str(&text);
}

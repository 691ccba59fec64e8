/* The patterns that a quality rule may have: those that every common engine reads alike, and that
 * none takes exponential time over. */
#include "core/formats/models/model.h"

#include "core/base/limits.h"
#include "core/functions/regex.h"

typedef struct {
    assay_arena *arena;
    const char *fault;
    size_t depth;
} inspector;

static void refuse(inspector *in, const char *what, assay_str culprit)
{
    if (!in->fault)
        in->fault = assay_format(in->arena, "it has %s, %s", what, assay_quote(in->arena, culprit));
}

/* Of a literal or a class. */
static void inspect_spelling(inspector *in, assay_str text)
{
    bool is_bracketed = text.len > 1 && *text.ptr == '[';
    if (text.len == 1 && *text.ptr && strchr("]{}", *text.ptr))
        refuse(in, "a bracket without a backslash", text);
    if (assay_str_starts_with(text, ASSAY_STR("[]")) ||
        assay_str_starts_with(text, ASSAY_STR("[^]")))
        refuse(in, "an empty class", text);
    for (size_t i = is_bracketed; i < text.len; i++) {
        if (text.ptr[i] == '[')
            refuse(in, "a [ inside a class", text);
        if (text.ptr[i] != '\\')
            continue;
        char c = text.ptr[++i];
        if (!c || !(strchr("\\.^$|?*+()[]{}-/tnrdws", c) || (!is_bracketed && strchr("DWS", c))))
            refuse(in, "an escape that engines read differently", text);
    }
}

/* Returns whether it holds a repeat whose count varies. */
static bool inspect(inspector *in, const assay_regex_node *node)
{
    const assay_regex_token *token = &node->token;
    bool varies = false;
    if (++in->depth > ASSAY_MAX_DEPTH)
        refuse(in, "too many groups around", token->text);
    for (size_t i = 0; !in->fault && i < node->parts.count; i++)
        varies |= inspect(in, node->parts.items[i]);
    in->depth--;

    if (token->kind == ASSAY_REGEX_LITERAL || token->kind == ASSAY_REGEX_CLASS)
        inspect_spelling(in, token->text);
    if (token->kind == ASSAY_REGEX_ANCHOR)
        refuse(in, "an anchor that is not at an end", token->text);
    if (token->kind == ASSAY_REGEX_REPEAT && varies && token->max == ASSAY_REGEX_UNBOUNDED)
        refuse(in, "a repeat without end around another repeat", token->text);
    return varies || (token->kind == ASSAY_REGEX_REPEAT && token->min != token->max);
}

static void inspect_tokens(inspector *in, assay_str pattern)
{
    for (assay_regex_scanner scanner = {.rest = pattern}; scanner.rest.len && !in->fault;) {
        assay_regex_token token = assay_regex_scan(&scanner);
        if (token.kind == ASSAY_REGEX_CAPTURE)
            refuse(in, "a group that captures, where (?: would do", token.text);
        if (token.kind == ASSAY_REGEX_MODE ||
            (token.kind == ASSAY_REGEX_GROUP && !assay_str_is(token.text, "(?:")))
            refuse(in, "a flag", token.text);
        if (token.kind == ASSAY_REGEX_REPEAT && token.text.len > 1 &&
            token.text.ptr[token.text.len - 1] == '?')
            refuse(in, "a lazy repeat", token.text);
    }
}

static bool is_anchor(const assay_regex_node *node, const char *anchor)
{
    return node->token.kind == ASSAY_REGEX_ANCHOR && assay_str_is(node->token.text, anchor);
}

const char *assay_portable_fault(assay_arena *arena, assay_str pattern)
{
    assay_regex_syntax syntax = assay_regex_parse(arena, pattern);
    if (syntax.problem)
        return assay_format(arena, "at %s, %s", assay_quote(arena, syntax.culprit), syntax.problem);
    inspector in = {.arena = arena};
    inspect_tokens(&in, pattern);
    const assay_regex_node *root = assay_regex_parse_tree(arena, pattern).root;
    for (size_t i = 0; !in.fault && i < root->parts.count; i++) {
        assay_regex_node *const *pieces = root->parts.items[i]->parts.items;
        size_t count = root->parts.items[i]->parts.count;
        if (count < 2 || !is_anchor(pieces[0], "^") || !is_anchor(pieces[count - 1], "$"))
            return "each alternative must start with ^ and end with $";
        for (size_t j = 1; j + 1 < count; j++)
            inspect(&in, pieces[j]);
    }
    return in.fault;
}

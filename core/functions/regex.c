/* How the tokens of a pattern fit together, and Go's limits on the whole.
 *
 * Go sets its limits on a syntax tree, so each piece of the pattern is reduced to the measures of
 * the tree it would have. Go also factors alternatives, skips the size check of a tree with few
 * nodes and caps the ranges in all classes together. None of that is followed here, so the two can
 * differ on a pattern that is about a thousand levels deep or compiles to millions of items. */
#include "core/functions/regex.h"

#include <assert.h>

enum {
    MAX_HEIGHT = 1000,
    MAX_SIZE = (128 << 20) / 40, /* Instructions of 40 bytes in 128 MiB. */
};

static const char too_deep[] = "the pattern is nested more than 1000 levels deep";

/* The root of a piece, as far as it decides how the piece merges with a neighbour. */
typedef enum {
    ABSENT,
    CHARACTER,
    STRING,
    CLASS,
    SEQUENCE,
    CHOICE,
    OTHER,
} shape;

typedef struct {
    shape shape;
    uint32_t height;
    uint32_t size;   /* Instructions, with counted repeats written out. */
    uint32_t copies; /* The largest product of nested repeat counts. */
} piece;

/* A group that is still open, or the pattern itself. */
typedef struct {
    const char *start;
    bool captures;
    uint32_t capture_depth;
    piece choices;          /* The alternatives that have ended. */
    piece sequence;         /* The one being read, but for its last piece. */
    assay_regex_node *node; /* Only while a tree is built, as are the flags. */
    unsigned flags;
} group;

typedef struct {
    assay_arena *arena;
    group group;
    ASSAY_VEC(group) outer_groups;
    piece last; /* What a repeat would apply to. */
    assay_regex_token_kind previous;
    size_t group_count;
    assay_regex_tree *tree; /* NULL if only the verdict is wanted. */
} parser;

static piece leaf(shape root)
{
    return (piece){.shape = root, .height = 1, .size = 1, .copies = 1};
}

/* Both under one root, which takes over the children of a piece that has its shape. */
static piece join(shape root, piece a, piece b)
{
    return (piece){
        .shape = root,
        .height = ASSAY_MAX(a.height + (a.shape != root), b.height + (b.shape != root)),
        .size = a.size + b.size + (root == CHOICE),
        .copies = ASSAY_MAX(a.copies, b.copies),
    };
}

static bool is_text(piece p)
{
    return p.shape == CHARACTER || p.shape == STRING;
}

static bool is_set(piece p)
{
    return p.shape == CHARACTER || p.shape == CLASS;
}

static inline piece sequence_of(piece a, piece b)
{
    if (a.shape == ABSENT || b.shape == ABSENT)
        return a.shape == ABSENT ? b : a;
    if (is_text(a) && is_text(b))
        return (piece){.shape = STRING, .height = 1, .size = a.size + b.size, .copies = 1};
    return join(SEQUENCE, a, b);
}

static piece choice_of(piece a, piece b)
{
    if (a.shape == ABSENT)
        return b;
    return is_set(a) && is_set(b) ? leaf(CLASS) : join(CHOICE, a, b);
}

static piece capture_of(piece p)
{
    return (piece){.shape = OTHER, .height = p.height + 1, .size = p.size + 2, .copies = p.copies};
}

static piece repeat_of(piece p, int min, int max)
{
    bool bounded = max != ASSAY_REGEX_UNBOUNDED;
    uint32_t count = (uint32_t)(bounded ? max : ASSAY_MAX(min, 1));
    uint32_t branches = (uint32_t)(bounded ? max - min : 1 + (min == 0));
    uint64_t size = (uint64_t)count * p.size + branches;
    return (piece){
        .shape = OTHER,
        .height = p.height + 1,
        .size = (uint32_t)ASSAY_MIN(ASSAY_MAX(size, 1), MAX_SIZE + 1),
        .copies = ASSAY_MAX(count * p.copies, 1),
    };
}

/* Like all below that return text, it gives a problem or NULL. */
static const char *check_limits(piece p)
{
    if (p.copies > ASSAY_REGEX_MAX_COUNT)
        return "nested repeat counts multiply to more than 1000";
    if (p.height > MAX_HEIGHT)
        return too_deep;
    return p.size > MAX_SIZE ? "the pattern is too large with its repeats written out" : NULL;
}

static inline const char *add_piece(parser *p, piece next)
{
    p->group.sequence = sequence_of(p->group.sequence, p->last);
    p->last = next;
    return check_limits(p->group.sequence);
}

static const char *add_repeat(parser *p, const assay_regex_token *repeat)
{
    if (p->previous == ASSAY_REGEX_REPEAT)
        return assay_str_is(repeat->text, "+") ? "possessive repeats are not supported"
                                               : "a repeat of a repeat needs parentheses";
    if (p->last.shape == ABSENT)
        return "there is nothing to repeat";
    p->last = repeat_of(p->last, repeat->min, repeat->max);
    return check_limits(p->last);
}

static const char *end_alternative(parser *p)
{
    piece whole = sequence_of(p->group.sequence, p->last);
    p->group.choices = choice_of(p->group.choices, whole.shape == ABSENT ? leaf(OTHER) : whole);
    p->group.sequence = p->last = (piece){.shape = ABSENT};
    return check_limits(p->group.choices);
}

static const char *open_group(parser *p, const assay_regex_token *opening)
{
    const char *problem = add_piece(p, (piece){.shape = ABSENT});
    bool captures = opening->kind == ASSAY_REGEX_CAPTURE;
    uint32_t depth = p->group.capture_depth + captures;
    ASSAY_PUSH(p->arena, p->outer_groups, p->group);
    p->group = (group){.start = opening->text.ptr, .captures = captures, .capture_depth = depth};
    p->group_count += captures;
    /* The height would tell too, but only after a long run of "(" had filled the stack. */
    return depth >= MAX_HEIGHT ? too_deep : problem;
}

static const char *close_group(parser *p)
{
    if (!p->outer_groups.count)
        return "the parenthesis closes no group";
    const char *problem = end_alternative(p);
    p->last = p->group.captures ? capture_of(p->group.choices) : p->group.choices;
    p->group = p->outer_groups.items[--p->outer_groups.count];
    return problem ? problem : check_limits(p->last);
}

static const char *add_token(parser *p, const assay_regex_token *token)
{
    switch (token->kind) {
    case ASSAY_REGEX_INVALID:
        return token->problem;
    case ASSAY_REGEX_LITERAL:
        return add_piece(p, leaf(CHARACTER));
    case ASSAY_REGEX_CLASS:
        return add_piece(p, leaf(CLASS));
    case ASSAY_REGEX_ANCHOR:
        return add_piece(p, leaf(OTHER));
    case ASSAY_REGEX_REPEAT:
        return add_repeat(p, token);
    case ASSAY_REGEX_CAPTURE:
    case ASSAY_REGEX_GROUP:
        return open_group(p, token);
    case ASSAY_REGEX_OR:
        return end_alternative(p);
    case ASSAY_REGEX_CLOSE:
        return close_group(p);
    case ASSAY_REGEX_MODE: /* A repeat after it applies to the piece before it. */
        break;
    }
    return NULL;
}

/* The tree */

static assay_regex_node *new_node(parser *p, assay_regex_token token)
{
    assay_regex_node *node = ASSAY_NEW(p->arena, assay_regex_node);
    *node = (assay_regex_node){.token = token, .flags = p->group.flags};
    return node;
}

static void start_alternative(parser *p)
{
    assay_regex_node *alternative = new_node(p, (assay_regex_token){.kind = ASSAY_REGEX_OR});
    ASSAY_PUSH(p->arena, p->group.node->parts, alternative);
}

static assay_regex_node *open_alternative(const group *g)
{
    return g->node->parts.items[g->node->parts.count - 1];
}

/* After a token such as "(?i-s:". */
static unsigned change_flags(unsigned flags, assay_str text)
{
    static const char letters[] = "imsU";
    bool clears = false;
    for (size_t i = 0; i < text.len; i++) {
        const char *letter = strchr(letters, text.ptr[i]);
        unsigned flag = letter ? 1U << (letter - letters) : 0;
        clears |= text.ptr[i] == '-';
        flags = clears ? flags & ~flag : flags | flag;
    }
    return flags;
}

static assay_str name_of(assay_str opening)
{
    if (!assay_str_take(&opening, '(') || !assay_str_take(&opening, '?'))
        return ASSAY_STR("");
    assay_str_take(&opening, 'P');
    return (assay_str){opening.ptr + 1, opening.len - 2};
}

static void start_group(parser *p, const assay_regex_token *opening, unsigned outer_flags)
{
    bool captures = opening->kind == ASSAY_REGEX_CAPTURE;
    p->group.flags = captures ? outer_flags : change_flags(outer_flags, opening->text);
    p->group.node = new_node(p, *opening);
    start_alternative(p);
    if (captures) {
        p->group.node->group = p->group_count;
        ASSAY_PUSH(p->arena, p->tree->names, name_of(opening->text));
    }
}

/* Follows add_token, which has opened or closed the token's group. */
static void add_node(parser *p, const assay_regex_token *token)
{
    if (token->kind == ASSAY_REGEX_MODE) {
        p->group.flags = change_flags(p->group.flags, token->text);
    } else if (token->kind == ASSAY_REGEX_OR) {
        start_alternative(p);
    } else if (token->kind == ASSAY_REGEX_CAPTURE || token->kind == ASSAY_REGEX_GROUP) {
        const group *outer = &p->outer_groups.items[p->outer_groups.count - 1];
        assay_regex_node *alternative = open_alternative(outer);
        start_group(p, token, outer->flags);
        ASSAY_PUSH(p->arena, alternative->parts, p->group.node);
    } else if (token->kind != ASSAY_REGEX_CLOSE) {
        assay_regex_node *alternative = open_alternative(&p->group), *node = new_node(p, *token);
        if (token->kind == ASSAY_REGEX_REPEAT)
            ASSAY_PUSH(p->arena, node->parts, alternative->parts.items[--alternative->parts.count]);
        ASSAY_PUSH(p->arena, alternative->parts, node);
    }
}

/* The whole pattern */

static assay_regex_syntax parse(parser *p, assay_str pattern)
{
    assay_regex_scanner scanner = {.rest = pattern};
    while (scanner.rest.len) {
        assay_regex_token token = assay_regex_scan(&scanner);
        const char *problem = add_token(p, &token);
        if (problem)
            return (assay_regex_syntax){.problem = problem, .culprit = token.text};
        p->previous = token.kind;
        if (p->tree)
            add_node(p, &token);
    }

    if (p->outer_groups.count) {
        assay_str unclosed = assay_str_from(pattern, (size_t)(p->group.start - pattern.ptr));
        return (assay_regex_syntax){.problem = "the parenthesis is never closed",
                                    .culprit = unclosed};
    }
    const char *problem = end_alternative(p);
    if (problem)
        return (assay_regex_syntax){.problem = problem, .culprit = pattern};
    return (assay_regex_syntax){.group_count = p->group_count};
}

assay_regex_syntax assay_regex_parse(assay_arena *arena, assay_str pattern)
{
    return parse(&(parser){.arena = arena}, pattern);
}

assay_regex_tree assay_regex_parse_tree(assay_arena *arena, assay_str pattern)
{
    assay_regex_tree tree = {0};
    parser p = {.arena = arena, .tree = &tree};
    start_group(&p, &(assay_regex_token){.kind = ASSAY_REGEX_CAPTURE, .text = ASSAY_STR("(")}, 0);
    tree.root = p.group.node;
    assay_regex_syntax syntax = parse(&p, pattern);
    assert(!syntax.problem);
    (void)syntax;
    return tree;
}

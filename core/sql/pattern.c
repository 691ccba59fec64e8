/* Runs the stages of a translation, and between them refuses what an engine would get wrong. */
#include "core/sql/pattern_stages.h"

enum {
    MAX_PATTERN_BYTES = 32 << 10,
    MAX_USED_GROUPS = 99, /* Each costs a walk over the pattern. */
};

/* Groups */

/* What the terms above a capture do to it. */
typedef struct {
    const assay_term *capture; /* NULL if it is not there. */
    bool may_be_absent;
    bool may_be_stale; /* A later round of a loop can pass it by. */
} placement;

static placement find_group(const assay_term *term, size_t group)
{
    if (term->kind == ASSAY_TERM_CAPTURE && term->group == group)
        return (placement){.capture = term};
    for (size_t i = 0; term->has_capture && i < term->parts.count; i++) {
        placement found = find_group(term->parts.items[i], group);
        if (!found.capture)
            continue;
        found.may_be_stale |= found.may_be_absent && assay_term_is_loop(term);
        found.may_be_absent |=
            term->kind == ASSAY_TERM_CHOICE || (term->kind == ASSAY_TERM_REPEAT && term->min == 0);
        return found;
    }
    return (placement){0};
}

/* At most how many groups called `name` take part in one match. */
static size_t count_namesakes(const assay_translation *t, const assay_term *term, assay_str name,
                              bool in_loop)
{
    size_t count =
        term->kind == ASSAY_TERM_CAPTURE && assay_str_equal(t->tree.names.items[term->group], name);
    for (size_t i = 0; term->has_capture && i < term->parts.count; i++) {
        size_t more =
            count_namesakes(t, term->parts.items[i], name, in_loop || assay_term_is_loop(term));
        count = term->kind == ASSAY_TERM_CHOICE && !in_loop ? ASSAY_MAX(count, more) : count + more;
    }
    return count;
}

static void check_groups(assay_translation *t, const assay_term *root)
{
    size_t used = 0;
    for (size_t group = 1; group < t->tree.names.count && !t->problem; group++) {
        if (!t->groups[group].is_used)
            continue;
        if (++used > MAX_USED_GROUPS)
            assay_pattern_refuse(t, "the replacement uses more than 99 groups",
                                 "Replace in two steps.");
        if (t->groups[group].is_fallback &&
            count_namesakes(t, root, t->tree.names.items[group], false) > 1)
            assay_pattern_refuse(
                t, "the replacement uses a name that two groups of one match can have",
                "Refer to the group by its number.");
        /* Go keeps what an earlier round captured, and PostgreSQL forgets it. */
        if (t->use->dialect == ASSAY_POSTGRES && find_group(root, group).may_be_stale)
            assay_pattern_refuse(t, "a group that is used is optional inside a repeat", NULL);
    }
}

static bool group_may_be_empty(assay_translation *t, const assay_term *root)
{
    placement found = find_group(root, t->use->group);
    bool may_be_empty = (found.capture ? found.capture : root)->may_be_empty;
    if (t->use->dialect == ASSAY_DUCKDB && may_be_empty && found.may_be_absent)
        assay_pattern_refuse(t, "a group that is empty cannot be told from one that took no part",
                             "Make the group match at least one character, as with + for *.");
    return may_be_empty;
}

/* Empty matches */

/* Engines differ on whether a round that matches nothing counts, and on what is tried after it.
 * That changes whether there is a match only if rounds are required and an anchor can fail. */
static void check_loops(assay_translation *t, const assay_term *term)
{
    if (assay_term_is_loop(term) && assay_term_body(term)->may_be_empty &&
        (t->use->op != ASSAY_OP_REGEX_MATCH ||
         (t->use->dialect == ASSAY_TRINO && term->min > 1 && term->has_anchor)))
        assay_pattern_refuse(t, "a part that repeats can match the empty text",
                             "Make that part match at least one character.");
    for (size_t i = 0; i < term->parts.count; i++)
        check_loops(t, term->parts.items[i]);
}

/* The x of a term that is a greedy x* and then only anchors, or NULL. */
static assay_term *sole_run(assay_term *term)
{
    if (term->kind == ASSAY_TERM_REPEAT) {
        bool is_run = term->min == 0 && term->max == ASSAY_REGEX_UNBOUNDED && !term->lazy;
        return is_run && assay_term_body(term)->kind == ASSAY_TERM_SET ? assay_term_body(term)
                                                                       : NULL;
    }
    if (term->kind == ASSAY_TERM_CHOICE || !term->parts.count)
        return NULL;
    for (size_t i = 1; i < term->parts.count; i++)
        if (term->parts.items[i]->may_consume)
            return NULL;
    return sole_run(term->parts.items[0]);
}

/* Go and DuckDB skip an empty match right after another match. The others replace it too. */
static assay_term *skip_adjacent_matches(assay_translation *t, assay_term *root)
{
    bool adds_text = false;
    ASSAY_EACH (part, t->replacement)
        adds_text |= part->text.len > 0;
    if (!adds_text || !root->may_consume || !assay_term_may_be_empty_past_start(root))
        return root;

    /* A match of x* starts after an x only where the last match ended. */
    assay_term *run = sole_run(root);
    if (run)
        return assay_term_pair(t->arena, ASSAY_TERM_SEQUENCE,
                               assay_term_look(t->arena, ASSAY_TERM_NOT_AFTER, run), root);
    assay_pattern_refuse(
        t, "the pattern can match the empty text right after another match",
        "Make it match at least one character, as with + for *, or start it with ^.");
    return root;
}

/* The stages */

static assay_term *adapt(assay_translation *t, assay_term *root)
{
    const assay_pattern_use *use = t->use;
    check_loops(t, root);
    check_groups(t, root);
    if (use->dialect != ASSAY_DUCKDB && use->op == ASSAY_OP_REGEX_REPLACE)
        root = skip_adjacent_matches(t, root);
    root = assay_pattern_avoid_defects(t, root);

    if (use->dialect == ASSAY_POSTGRES && use->op != ASSAY_OP_REGEX_MATCH && !t->problem)
        root = assay_pattern_order(t, root);
    if (use->dialect == ASSAY_POSTGRES && use->op == ASSAY_OP_REGEX_EXTRACT && use->group == 0)
        root = assay_term_capture(t->arena, root, 0);
    return root;
}

assay_pattern assay_pattern_translate(assay_arena *arena, const assay_pattern_use *use)
{
    if (use->pattern.len > MAX_PATTERN_BYTES)
        return (assay_pattern){.problem = "the pattern is longer than 32 KiB"};
    assay_translation t = {
        .arena = arena, .use = use, .tree = assay_regex_parse_tree(arena, use->pattern)};
    t.groups = ASSAY_NEW_ARRAY(arena, assay_pattern_group, t.tree.names.count);
    if (use->op == ASSAY_OP_REGEX_EXTRACT)
        t.groups[use->group].is_used = true;
    if (use->op == ASSAY_OP_REGEX_REPLACE)
        assay_pattern_read_replacement(&t);

    assay_pattern result = {0};
    assay_term *root = assay_pattern_resolve(&t);
    if (!t.problem && use->op == ASSAY_OP_REGEX_EXTRACT)
        result.may_be_empty = group_may_be_empty(&t, root);
    if (!t.problem)
        root = adapt(&t, root);
    result.pattern = assay_pattern_write(&t, root);
    assay_pattern_check_limits(&t, root);
    result.replacement = assay_pattern_write_replacement(&t);
    if (use->op == ASSAY_OP_REGEX_EXTRACT)
        result.group = t.groups[use->group].number;
    return t.problem ? (assay_pattern){.problem = t.problem, .fix = t.fix} : result;
}

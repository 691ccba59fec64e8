/* Makes PostgreSQL, which takes the longest match, take the first as Go does.
 *
 * Go takes the second way of a choice only if the first cannot lead to a match. A lookahead says
 * just that: a|ab becomes a|(?!a)ab. It is put only where the choice is contested. */
#include "core/sql/pattern_stages.h"

enum {
    MAX_COPIED_PARTS = 1 << 17, /* Each lookahead repeats the rest of the pattern. */
    MAX_OPTIONAL_ROUNDS = 64,   /* Each is nested in the one before. */
};

typedef struct {
    assay_translation *t;
    assay_arena *arena;
    size_t copied_parts;
} orderer;

/* Whether the only choices are how often single characters repeat, all greedy or all lazy. Then
 * the furthest end of each piece in any two matches gives a match too, and so does the nearest.
 * So one match is the longest, or shortest, in every piece at once, and both rules pick it. */
static bool is_flat(const assay_term *term, bool lazy)
{
    if (term->kind == ASSAY_TERM_CHOICE)
        return false;
    if (term->kind == ASSAY_TERM_REPEAT && (term->min != term->max || term->has_capture))
        return term->lazy == lazy && assay_term_body(term)->kind == ASSAY_TERM_SET;
    for (size_t i = 0; i < term->parts.count; i++)
        if (!is_flat(term->parts.items[i], lazy))
            return false;
    return true;
}

/* Greedy and lazy pieces may mix if the match has to end with the text, as in ^(.*?)-(.*)$.
 * PostgreSQL then settles one piece after the other, each as it prefers. */
static bool is_flat_to_end(const assay_term *root)
{
    if (root->kind != ASSAY_TERM_SEQUENCE || !root->parts.count)
        return false;
    for (size_t i = 0; i < root->parts.count; i++)
        if (!is_flat(root->parts.items[i], false) && !is_flat(root->parts.items[i], true))
            return false;
    const assay_term *last = root->parts.items[root->parts.count - 1];
    return last->kind == ASSAY_TERM_ANCHOR && last->anchor == ASSAY_AT_END;
}

static bool has_contest(const assay_term *term)
{
    for (size_t i = 0; i < term->parts.count; i++)
        if (term->parts.items[i]->rivals.count || has_contest(term->parts.items[i]))
            return true;
    return term->contested;
}

static assay_term *then(orderer *o, assay_term *a, assay_term *b)
{
    o->copied_parts += 1 + a->parts.count + b->parts.count;
    if (o->copied_parts > MAX_COPIED_PARTS)
        assay_pattern_refuse_size(o->t);
    return o->t->problem ? a : assay_term_pair(o->arena, ASSAY_TERM_SEQUENCE, a, b);
}

/* What must match for `term` and then `rest` to match. It leaves out an end that cannot fail. */
static assay_term *needs(orderer *o, assay_term *term, assay_term *rest)
{
    return assay_term_is_empty(rest) && term->never_fails ? rest : then(o, term, rest);
}

static assay_term *unless(orderer *o, assay_term *ahead)
{
    return assay_term_look(o->arena, ASSAY_TERM_NOT_BEFORE, ahead);
}

/* `rest` is what has to match after `term`. What comes out has only greedy repeats. */
static assay_term *order(orderer *o, assay_term *term, assay_term *rest);

static assay_term *order_sequence(orderer *o, assay_term *term, assay_term *rest)
{
    size_t count = term->parts.count, first_contest = 0;
    while (first_contest < count && !has_contest(term->parts.items[first_contest]))
        first_contest++;
    assay_terms parts = {ASSAY_NEW_ARRAY(o->arena, assay_term *, count), count, count};
    for (size_t i = count; i--;) {
        parts.items[i] = order(o, term->parts.items[i], rest);
        if (i > first_contest)
            rest = needs(o, term->parts.items[i], rest);
    }
    return assay_term_list(o->arena, ASSAY_TERM_SEQUENCE, parts);
}

static assay_term *order_choice(orderer *o, assay_term *term, assay_term *rest)
{
    assay_terms parts = {0};
    for (size_t i = 0; i < term->parts.count; i++) {
        assay_term *part = term->parts.items[i], *ordered = order(o, part, rest);
        if (part->rivals.count) {
            assay_term *rivals = assay_term_list(o->arena, ASSAY_TERM_CHOICE, part->rivals);
            ordered = then(o, unless(o, needs(o, rivals, rest)), ordered);
        }
        ASSAY_PUSH(o->arena, parts, ordered);
    }
    return assay_term_list(o->arena, ASSAY_TERM_CHOICE, parts);
}

/* One optional round of `repeat`, given what follows where it is taken and where it is not. */
static assay_term *order_option(orderer *o, const assay_term *repeat, assay_term *taken,
                                assay_term *after_body, assay_term *rest)
{
    if (repeat->contested && !repeat->lazy)
        return assay_term_pair(o->arena, ASSAY_TERM_CHOICE, taken,
                               unless(o, needs(o, assay_term_body(repeat), after_body)));
    if (repeat->contested)
        taken = then(o, unless(o, rest), taken);
    return assay_term_repeat(o->arena, taken, 0, 1, false);
}

/* What follows the body of `repeat` once it has matched `count` times. */
static assay_term *after(orderer *o, const assay_term *repeat, int count, assay_term *rest)
{
    int max = repeat->max == ASSAY_REGEX_UNBOUNDED ? repeat->max : repeat->max - count;
    int min = ASSAY_MAX(repeat->min - count, 0);
    return needs(o, assay_term_repeat(o->arena, assay_term_body(repeat), min, max, false), rest);
}

/* An unbounded `repeat` as one loop of at least `min` rounds, after all of which the same follows.
 */
static assay_term *order_loop(orderer *o, const assay_term *repeat, int min, assay_term *rest)
{
    assay_term *body = assay_term_body(repeat), *after_body = after(o, repeat, repeat->min, rest);
    assay_term *round = order(o, body, after_body);
    if (repeat->contested && repeat->lazy)
        round = then(o, unless(o, rest), round);
    assay_term *loop = assay_term_repeat(o->arena, round, min, repeat->max, false);
    return repeat->contested && !repeat->lazy ? then(o, loop, unless(o, needs(o, body, after_body)))
                                              : loop;
}

/* The rounds of a bounded `repeat` beyond its minimum. */
static assay_term *order_options(orderer *o, const assay_term *repeat, assay_term *rest)
{
    if (repeat->max - repeat->min > MAX_OPTIONAL_ROUNDS)
        assay_pattern_refuse(
            o->t, "a counted repeat can end in more than 64 places that change the match",
            "Use * or + for it.");
    assay_term *body = assay_term_body(repeat), *rounds = assay_term_empty(o->arena);
    for (int count = repeat->max; count > repeat->min && !o->t->problem; count--) {
        assay_term *after_body = after(o, repeat, count, rest);
        rounds =
            order_option(o, repeat, then(o, order(o, body, after_body), rounds), after_body, rest);
    }
    return rounds;
}

static assay_term *order_repeat(orderer *o, assay_term *term, assay_term *rest)
{
    assay_term *body = assay_term_body(term);
    bool is_unbounded = term->max == ASSAY_REGEX_UNBOUNDED, is_plain = !has_contest(body);
    if (is_plain && !term->contested)
        return assay_term_repeat(o->arena, order(o, body, rest), term->min, term->max, false);
    if (is_unbounded && (is_plain || term->min <= 1) && !(term->contested && term->lazy))
        return order_loop(o, term, term->min, rest);

    /* The rounds need different lookaheads, so they are written out. */
    int copies = is_unbounded ? term->min + 1 : term->max;
    if (copies > 1 && term->has_capture)
        assay_pattern_refuse(o->t,
                             "a group that is used repeats, and the text can be split among its "
                             "rounds in several ways",
                             "Put the repeat inside the group.");
    assay_term *rounds = is_unbounded ? order_loop(o, term, 0, rest) : order_options(o, term, rest);
    if (is_plain)
        return then(o,
                    assay_term_repeat(o->arena, order(o, body, rest), term->min, term->min, false),
                    rounds);
    for (int count = term->min; count > 0 && !o->t->problem; count--)
        rounds = then(o, order(o, body, after(o, term, count, rest)), rounds);
    return rounds;
}

static assay_term *order(orderer *o, assay_term *term, assay_term *rest)
{
    if (o->t->problem)
        return term;
    switch (term->kind) {
    case ASSAY_TERM_SEQUENCE:
        return order_sequence(o, term, rest);
    case ASSAY_TERM_CHOICE:
        return order_choice(o, term, rest);
    case ASSAY_TERM_REPEAT:
        return order_repeat(o, term, rest);
    case ASSAY_TERM_CAPTURE:
        return assay_term_capture(o->arena, order(o, assay_term_body(term), rest), term->group);
    default:
        return term;
    }
}

assay_term *assay_pattern_order(assay_translation *t, assay_term *root)
{
    if (is_flat(root, false) || is_flat(root, true) || is_flat_to_end(root))
        return root;
    assay_pattern_contest(t, root);
    return order(&(orderer){.t = t, .arena = t->arena}, root, assay_term_empty(t->arena));
}

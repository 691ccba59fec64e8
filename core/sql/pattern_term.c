/* Makes terms, and works out what holds for each from its parts. */
#include "core/sql/pattern_term.h"

static assay_term *new_term(assay_arena *arena, assay_term_kind kind)
{
    assay_term *term = ASSAY_NEW(arena, assay_term);
    term->kind = kind;
    term->may_be_empty = term->never_fails = kind != ASSAY_TERM_SET && kind != ASSAY_TERM_CHOICE;
    return term;
}

static void add_part(assay_arena *arena, assay_term *term, assay_term *part)
{
    ASSAY_PUSH(arena, term->parts, part);
    if (term->kind == ASSAY_TERM_CHOICE) {
        term->may_be_empty |= part->may_be_empty;
        term->never_fails |= part->never_fails;
    } else {
        term->may_be_empty &= part->may_be_empty;
        term->never_fails &= part->never_fails;
    }
    term->may_consume |= part->may_consume;
    term->has_anchor |= part->has_anchor;
    term->has_capture |= part->has_capture;
}

static assay_term *wrap(assay_arena *arena, assay_term_kind kind, assay_term *body)
{
    assay_term *term = new_term(arena, kind);
    add_part(arena, term, body);
    return term;
}

assay_term *assay_term_set(assay_arena *arena, assay_regex_set set)
{
    assay_term *term = new_term(arena, ASSAY_TERM_SET);
    term->set = set;
    term->may_consume = true;
    return term;
}

assay_term *assay_term_anchor(assay_arena *arena, assay_anchor anchor)
{
    assay_term *term = new_term(arena, ASSAY_TERM_ANCHOR);
    term->anchor = anchor;
    term->has_anchor = true;
    term->never_fails = false;
    return term;
}

assay_term *assay_term_list(assay_arena *arena, assay_term_kind kind, assay_terms parts)
{
    assay_term *term = new_term(arena, kind);
    for (size_t i = 0; i < parts.count; i++) {
        assay_term *part = parts.items[i];
        if (part->kind != kind)
            add_part(arena, term, part);
        for (size_t j = 0; part->kind == kind && j < part->parts.count; j++)
            add_part(arena, term, part->parts.items[j]);
    }
    return term->parts.count == 1 ? term->parts.items[0] : term;
}

assay_term *assay_term_pair(assay_arena *arena, assay_term_kind kind, assay_term *a, assay_term *b)
{
    return assay_term_list(arena, kind, (assay_terms){(assay_term *[]){a, b}, 2, 2});
}

assay_term *assay_term_empty(assay_arena *arena)
{
    return new_term(arena, ASSAY_TERM_SEQUENCE);
}

assay_term *assay_term_repeat(assay_arena *arena, assay_term *body, int min, int max, bool lazy)
{
    bool is_idle = !body->may_consume && !body->has_capture;
    if (max == 0 || (is_idle && min == 0))
        return assay_term_empty(arena);
    if (is_idle || (min == 1 && max == 1))
        return body;

    assay_term *term = wrap(arena, ASSAY_TERM_REPEAT, body);
    term->min = min;
    term->max = max;
    term->lazy = lazy && min != max;
    term->may_be_empty |= min == 0;
    term->never_fails |= min == 0;
    return term;
}

assay_term *assay_term_capture(assay_arena *arena, assay_term *body, size_t group)
{
    assay_term *term = wrap(arena, ASSAY_TERM_CAPTURE, body);
    term->group = group;
    term->has_capture = true;
    return term;
}

assay_term *assay_term_look(assay_arena *arena, assay_term_kind kind, assay_term *body)
{
    assay_term *term = wrap(arena, kind, body);
    term->may_be_empty = term->has_anchor = true;
    term->never_fails = term->may_consume = term->has_capture = false;
    return term;
}

bool assay_term_may_be_empty_at(const assay_term *term, unsigned anchors)
{
    if (!term->may_be_empty || term->never_fails)
        return term->may_be_empty;
    if (term->kind == ASSAY_TERM_ANCHOR)
        return anchors >> term->anchor & 1;
    if (term->kind == ASSAY_TERM_NOT_BEFORE || term->kind == ASSAY_TERM_NOT_AFTER)
        return true;
    bool one_is_enough = term->kind == ASSAY_TERM_CHOICE;
    for (size_t i = 0; i < term->parts.count; i++)
        if (assay_term_may_be_empty_at(term->parts.items[i], anchors) == one_is_enough)
            return one_is_enough;
    return !one_is_enough;
}

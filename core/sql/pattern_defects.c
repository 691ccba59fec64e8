/* Steers a pattern around the defects of DuckDB 1.5.6 and Trino 434. */
#include "core/sql/pattern_stages.h"

/* DuckDB turns a plain pattern into LIKE wherever its anchors stand, so that a^ matches "a". */
static bool has_inner_anchor(const assay_term *term, bool is_first, bool is_last)
{
    if (term->kind == ASSAY_TERM_ANCHOR)
        return (term->anchor == ASSAY_AT_START && !is_first) ||
               (term->anchor == ASSAY_AT_END && !is_last);
    bool is_row = term->kind == ASSAY_TERM_SEQUENCE;
    for (size_t i = 0, count = term->parts.count; i < count; i++)
        if (has_inner_anchor(term->parts.items[i], is_first && (!is_row || i == 0),
                             is_last && (!is_row || i + 1 == count)))
            return true;
    return false;
}

static bool has_member(assay_regex_set set, int32_t c)
{
    return assay_regex_set_includes(set, (assay_regex_set){&(assay_regex_range){c, c}, 1, 1});
}

/* The letters, as bits, that some set holds in lower case only. */
static uint32_t lower_only_letters(const assay_term *term)
{
    uint32_t letters = 0;
    for (int i = 0; term->kind == ASSAY_TERM_SET && i < 26; i++)
        if (has_member(term->set, 'a' + i) && !has_member(term->set, 'A' + i))
            letters |= 1U << i;
    for (size_t i = 0; i < term->parts.count; i++)
        letters |= lower_only_letters(term->parts.items[i]);
    return letters;
}

/* DuckDB reads [Aa] as (?i:a). When it then merges the ends of alternatives into one class, a|[Aa]
 * loses the A, and [Kk]|b gains the Kelvin sign. It merges nothing that has a count. */
static void count_case_pairs(assay_term *term, uint32_t letters, bool ends_alternative)
{
    if (term->kind == ASSAY_TERM_SET && ends_alternative && term->set.count == 2) {
        assay_regex_range upper = term->set.items[0], lower = term->set.items[1];
        term->needs_count = upper.low >= 'A' && upper.low <= 'Z' && upper.high == upper.low &&
                            lower.low == assay_ascii_lower((char)upper.low) &&
                            lower.high == lower.low && letters >> (upper.low - 'A') & 1;
    }
    for (size_t i = 0; i < term->parts.count; i++) {
        bool is_end =
            term->kind == ASSAY_TERM_SEQUENCE && ends_alternative && i + 1 == term->parts.count;
        count_case_pairs(term->parts.items[i], letters, is_end || term->kind == ASSAY_TERM_CHOICE);
    }
}

static assay_term *suit_duckdb(assay_translation *t, assay_term *root)
{
    /* It searches byte by byte, and finds \B between the bytes of one character. */
    if (!root->never_fails && assay_term_may_be_empty_at(root, 1U << ASSAY_AT_NO_WORD_EDGE))
        assay_pattern_refuse(t, "the pattern can match at \\B without taking a character", NULL);
    count_case_pairs(root, lower_only_letters(root) | 1U << ('k' - 'a') | 1U << ('s' - 'a'), false);

    bool may_become_like = t->use->op != ASSAY_OP_REGEX_REPLACE && !root->has_capture;
    return may_become_like && has_inner_anchor(root, true, true)
               ? assay_term_capture(t->arena, root, 0)
               : root;
}

/* Trino counts bytes back from \z to where a match could start, and so a?\z misses the end of "é".
 * It does not see through a lookahead. */
static void hide_ends(assay_arena *arena, assay_term *term)
{
    for (size_t i = 0; i < term->parts.count; i++)
        hide_ends(arena, term->parts.items[i]);
    if (term->kind == ASSAY_TERM_ANCHOR && term->anchor == ASSAY_AT_END) {
        assay_term *anything =
            assay_term_set(arena, assay_regex_set_complement(arena, (assay_regex_set){0}));
        *term = *assay_term_look(arena, ASSAY_TERM_NOT_BEFORE, anything);
    }
}

assay_term *assay_pattern_avoid_defects(assay_translation *t, assay_term *root)
{
    if (t->use->dialect == ASSAY_DUCKDB)
        return suit_duckdb(t, root);
    if (t->use->dialect == ASSAY_TRINO && assay_term_may_be_empty_past_start(root))
        hide_ends(t->arena, root);
    return root;
}

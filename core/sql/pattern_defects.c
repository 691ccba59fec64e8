/* Steers a pattern around the defects of DuckDB 1.5.6 and Trino 434. */
#include "core/sql/pattern_stages.h"

/* DuckDB turns a plain pattern into LIKE wherever its anchors stand, so that a^ matches "a". */
static bool has_inner_anchor(const assay_piece *piece, bool is_first, bool is_last)
{
    if (piece->kind == ASSAY_PIECE_ANCHOR)
        return (piece->anchor == ASSAY_AT_START && !is_first) ||
               (piece->anchor == ASSAY_AT_END && !is_last);
    bool is_row = piece->kind == ASSAY_PIECE_SEQUENCE;
    for (size_t i = 0, count = piece->parts.count; i < count; i++)
        if (has_inner_anchor(piece->parts.items[i], is_first && (!is_row || i == 0),
                             is_last && (!is_row || i + 1 == count)))
            return true;
    return false;
}

static bool has_member(assay_regex_set set, int32_t c)
{
    return assay_regex_set_includes(set, (assay_regex_set){&(assay_regex_range){c, c}, 1, 1});
}

/* The letters, as bits, that some set holds in lower case only. */
static uint32_t lower_only_letters(const assay_piece *piece)
{
    uint32_t letters = 0;
    for (int i = 0; piece->kind == ASSAY_PIECE_SET && i < 26; i++)
        if (has_member(piece->set, 'a' + i) && !has_member(piece->set, 'A' + i))
            letters |= 1U << i;
    for (size_t i = 0; i < piece->parts.count; i++)
        letters |= lower_only_letters(piece->parts.items[i]);
    return letters;
}

/* DuckDB reads [Aa] as (?i:a). When it then merges the ends of alternatives into one class, a|[Aa]
 * loses the A, and [Kk]|b gains the Kelvin sign. It merges nothing that has a count. */
static void count_case_pairs(assay_piece *piece, uint32_t letters, bool ends_alternative)
{
    if (piece->kind == ASSAY_PIECE_SET && ends_alternative && piece->set.count == 2) {
        assay_regex_range upper = piece->set.items[0], lower = piece->set.items[1];
        piece->needs_count = upper.low >= 'A' && upper.low <= 'Z' && upper.high == upper.low &&
                             lower.low == assay_ascii_lower((char)upper.low) &&
                             lower.high == lower.low && letters >> (upper.low - 'A') & 1;
    }
    for (size_t i = 0; i < piece->parts.count; i++) {
        bool is_end =
            piece->kind == ASSAY_PIECE_SEQUENCE && ends_alternative && i + 1 == piece->parts.count;
        count_case_pairs(piece->parts.items[i], letters,
                         is_end || piece->kind == ASSAY_PIECE_CHOICE);
    }
}

static assay_piece *suit_duckdb(assay_translation *t, assay_piece *root)
{
    /* It searches byte by byte, and finds \B between the bytes of one character. */
    if (!root->never_fails && assay_piece_may_be_empty_at(root, 1U << ASSAY_AT_NO_WORD_EDGE))
        assay_pattern_refuse(t, "the pattern can match at \\B without taking a character", NULL);
    count_case_pairs(root, lower_only_letters(root) | 1U << ('k' - 'a') | 1U << ('s' - 'a'), false);

    bool may_become_like = t->use->op != ASSAY_OP_REGEX_REPLACE && !root->has_capture;
    return may_become_like && has_inner_anchor(root, true, true)
               ? assay_piece_capture(t->arena, root, 0)
               : root;
}

/* Trino counts bytes back from \z to where a match could start, and so a?\z misses the end of "é".
 * It does not see through a lookahead. */
static void hide_ends(assay_arena *arena, assay_piece *piece)
{
    for (size_t i = 0; i < piece->parts.count; i++)
        hide_ends(arena, piece->parts.items[i]);
    if (piece->kind == ASSAY_PIECE_ANCHOR && piece->anchor == ASSAY_AT_END) {
        assay_piece *anything =
            assay_piece_set(arena, assay_regex_set_complement(arena, (assay_regex_set){0}));
        *piece = *assay_piece_look(arena, ASSAY_PIECE_NOT_BEFORE, anything);
    }
}

assay_piece *assay_pattern_avoid_defects(assay_translation *t, assay_piece *root)
{
    if (t->use->dialect == ASSAY_DUCKDB)
        return suit_duckdb(t, root);
    if (t->use->dialect == ASSAY_TRINO && assay_piece_may_be_empty_past_start(root))
        hide_ends(t->arena, root);
    return root;
}

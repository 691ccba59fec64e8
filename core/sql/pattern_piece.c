/* Makes pieces, and works out what holds for each from its parts. */
#include "core/sql/pattern_piece.h"

static assay_piece *new_piece(assay_arena *arena, assay_piece_kind kind)
{
    assay_piece *piece = ASSAY_NEW(arena, assay_piece);
    piece->kind = kind;
    piece->may_be_empty = piece->never_fails =
        kind != ASSAY_PIECE_SET && kind != ASSAY_PIECE_CHOICE;
    return piece;
}

static void add_part(assay_arena *arena, assay_piece *piece, assay_piece *part)
{
    ASSAY_PUSH(arena, piece->parts, part);
    if (piece->kind == ASSAY_PIECE_CHOICE) {
        piece->may_be_empty |= part->may_be_empty;
        piece->never_fails |= part->never_fails;
    } else {
        piece->may_be_empty &= part->may_be_empty;
        piece->never_fails &= part->never_fails;
    }
    piece->may_consume |= part->may_consume;
    piece->has_anchor |= part->has_anchor;
    piece->has_capture |= part->has_capture;
}

static assay_piece *wrap(assay_arena *arena, assay_piece_kind kind, assay_piece *body)
{
    assay_piece *piece = new_piece(arena, kind);
    add_part(arena, piece, body);
    return piece;
}

assay_piece *assay_piece_set(assay_arena *arena, assay_regex_set set)
{
    assay_piece *piece = new_piece(arena, ASSAY_PIECE_SET);
    piece->set = set;
    piece->may_consume = true;
    return piece;
}

assay_piece *assay_piece_anchor(assay_arena *arena, assay_anchor anchor)
{
    assay_piece *piece = new_piece(arena, ASSAY_PIECE_ANCHOR);
    piece->anchor = anchor;
    piece->has_anchor = true;
    piece->never_fails = false;
    return piece;
}

assay_piece *assay_piece_list(assay_arena *arena, assay_piece_kind kind, assay_pieces parts)
{
    assay_piece *piece = new_piece(arena, kind);
    for (size_t i = 0; i < parts.count; i++) {
        assay_piece *part = parts.items[i];
        if (part->kind != kind)
            add_part(arena, piece, part);
        for (size_t j = 0; part->kind == kind && j < part->parts.count; j++)
            add_part(arena, piece, part->parts.items[j]);
    }
    return piece->parts.count == 1 ? piece->parts.items[0] : piece;
}

assay_piece *assay_piece_pair(assay_arena *arena, assay_piece_kind kind, assay_piece *a,
                              assay_piece *b)
{
    return assay_piece_list(arena, kind, (assay_pieces){(assay_piece *[]){a, b}, 2, 2});
}

assay_piece *assay_piece_empty(assay_arena *arena)
{
    return new_piece(arena, ASSAY_PIECE_SEQUENCE);
}

assay_piece *assay_piece_repeat(assay_arena *arena, assay_piece *body, int min, int max, bool lazy)
{
    bool is_idle = !body->may_consume && !body->has_capture;
    if (max == 0 || (is_idle && min == 0))
        return assay_piece_empty(arena);
    if (is_idle || (min == 1 && max == 1))
        return body;

    assay_piece *piece = wrap(arena, ASSAY_PIECE_REPEAT, body);
    piece->min = min;
    piece->max = max;
    piece->lazy = lazy && min != max;
    piece->may_be_empty |= min == 0;
    piece->never_fails |= min == 0;
    return piece;
}

assay_piece *assay_piece_capture(assay_arena *arena, assay_piece *body, size_t group)
{
    assay_piece *piece = wrap(arena, ASSAY_PIECE_CAPTURE, body);
    piece->group = group;
    piece->has_capture = true;
    return piece;
}

assay_piece *assay_piece_look(assay_arena *arena, assay_piece_kind kind, assay_piece *body)
{
    assay_piece *piece = wrap(arena, kind, body);
    piece->may_be_empty = piece->has_anchor = true;
    piece->never_fails = piece->may_consume = piece->has_capture = false;
    return piece;
}

bool assay_piece_may_be_empty_at(const assay_piece *piece, unsigned anchors)
{
    if (!piece->may_be_empty || piece->never_fails)
        return piece->may_be_empty;
    if (piece->kind == ASSAY_PIECE_ANCHOR)
        return anchors >> piece->anchor & 1;
    if (piece->kind == ASSAY_PIECE_NOT_BEFORE || piece->kind == ASSAY_PIECE_NOT_AFTER)
        return true;
    bool one_is_enough = piece->kind == ASSAY_PIECE_CHOICE;
    for (size_t i = 0; i < piece->parts.count; i++)
        if (assay_piece_may_be_empty_at(piece->parts.items[i], anchors) == one_is_enough)
            return one_is_enough;
    return !one_is_enough;
}

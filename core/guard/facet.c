/* How refusals speak of meaning. */
#include "core/guard/rules.h"

#include "core/base/utf8.h"

const char *assay_facet_describe(assay_arena *arena, assay_facet facet,
                                 const assay_meaning *meaning)
{
    static const char *const units[ASSAY_UNIT_COUNT] = {"undeclared", "money", "a count"};
    switch (facet) {
    case ASSAY_FACET_CURRENCY:
        if (*meaning->currency)
            return meaning->currency;
        if (!meaning->currency_column)
            return "no declared currency";
        return assay_format(arena, "the currency %sin %s",
                            meaning->currency_column->is_gone ? "that was " : "",
                            assay_quote(arena, meaning->currency_column->name));
    case ASSAY_FACET_BASIS:
        if (meaning->basis)
            return assay_basis_names[meaning->basis];
        return meaning->unit ? "no tax basis" : "undeclared";
    case ASSAY_FACET_ZONE:
        return meaning->zone;
    default:
        return units[meaning->unit];
    }
}

assay_code assay_facet_code(assay_facet facet)
{
    static const assay_code codes[] = {ASSAY_UNIT_MISMATCH, ASSAY_CURRENCY_MISMATCH,
                                       ASSAY_TAX_BASIS_MISMATCH, ASSAY_UNDECLARED_ZONE};
    return codes[facet];
}

assay_issue *assay_meeting_refuse(const assay_meeting *meeting, assay_facet facet)
{
    static const struct {
        const char *verb, *link;
        bool is_right_first;
    } phrases[] = {
        [ASSAY_SUM] = {"add", "to", true},
        [ASSAY_DIFFERENCE] = {"subtract", "from", true},
        [ASSAY_PRODUCT] = {"multiply", "by", false},
        [ASSAY_QUOTIENT] = {"divide", "by", false},
        [ASSAY_COMPARISON] = {"compare", "with", false},
        [ASSAY_CHOICE] = {"mix", "with", false},
        [ASSAY_OVERWRITE] = {"write", "into", true},
    };
    assay_arena *arena = meeting->guard->diag->arena;
    bool is_right_first = phrases[meeting->how].is_right_first;
    const assay_expr *first = is_right_first ? meeting->right : meeting->left;
    const assay_expr *second = is_right_first ? meeting->left : meeting->right;
    return ASSAY_REPORT(
        meeting->guard->diag, assay_facet_code(facet), meeting->at, "cannot %s %s (%s) %s %s (%s)",
        phrases[meeting->how].verb, assay_expr_label(arena, first),
        assay_facet_describe(arena, facet, first->meaning), phrases[meeting->how].link,
        assay_expr_label(arena, second), assay_facet_describe(arena, facet, second->meaning));
}

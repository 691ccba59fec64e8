/* The rules of clocks. A wall clock may be carried anywhere; only reading its position needs to
 * know how it stands to UTC. */
#include "core/guard/rules.h"

#include "core/types/zone.h"

static bool is_adrift(const assay_expr *value)
{
    const assay_meaning *meaning = value->meaning;
    return value->type.kind == ASSAY_TIMESTAMP &&
           (meaning->zone ? meaning->zone != assay_utc : meaning->is_parsed);
}

bool assay_clock_read(assay_guard *guard, const assay_expr *at, const assay_expr *value,
                      const char *deed)
{
    if (!is_adrift(value))
        return true;
    assay_arena *arena = guard->diag->arena;
    const char *zone = value->meaning->zone;
    ASSAY_PUSH(arena, guard->adrift, assay_expr_keep(arena, *value));
    assay_issue *issue =
        ASSAY_REPORT(guard->diag, ASSAY_UNDECLARED_ZONE, at, "cannot %s %s, a wall clock in %s",
                     deed, assay_expr_label(arena, value), zone ? zone : "no declared zone");
    issue->detail = "It would be read as UTC, which can move a row to another day.";
    issue->fix =
        zone ? assay_format(arena, "Put it through to_utc with %s first.", zone)
             : "Put it through to_utc with its zone, or declare zone_in: UTC if that is its clock.";
    return false;
}

bool assay_clocks_meet(const assay_meeting *meeting, assay_meaning *out)
{
    const assay_expr *left = meeting->left, *right = meeting->right;
    const assay_meaning *a = left->meaning, *b = right->meaning;
    const char *deed =
        meeting->how == ASSAY_COMPARISON ? "compare an instant with" : "mix an instant with";
    if (left->type.kind == ASSAY_TIMESTAMPTZ || right->type.kind == ASSAY_TIMESTAMPTZ)
        return assay_clock_read(meeting->guard, meeting->at, left, deed) &&
               assay_clock_read(meeting->guard, meeting->at, right, deed);

    if (a->zone && b->zone && a->zone != b->zone) {
        assay_issue *issue = assay_meeting_refuse(meeting, ASSAY_FACET_ZONE);
        issue->detail = "They are on different clocks.";
        issue->fix = "Put each through to_utc with its own zone first.";
        return false;
    }
    /* What is unknown may be in the other's zone, but must not pass for UTC. */
    bool is_text = left->type.kind == ASSAY_STRING;
    bool is_unknown =
        (!a->zone && (a->is_parsed || is_text)) || (!b->zone && (b->is_parsed || is_text));
    const char *zone = a->zone ? a->zone : b->zone;
    out->zone = is_unknown && zone == assay_utc ? NULL : zone;
    out->is_parsed = a->is_parsed || b->is_parsed;
    return true;
}

bool assay_clock_parse(assay_guard *guard, const assay_expr *call, assay_meaning *out)
{
    const assay_expr *text = call->args.items;
    const char *zone = text->meaning->zone;
    if (call->type.kind == ASSAY_TIMESTAMP)
        *out = (assay_meaning){.zone = zone, .is_parsed = true};
    if (call->type.kind == ASSAY_TIMESTAMP || !zone || zone == assay_utc)
        return true;
    assay_issue *issue =
        ASSAY_REPORT(guard->diag, ASSAY_RESOLUTION_ERROR, call,
                     "cannot read %s as instants: it is declared a wall clock in %s",
                     assay_expr_label(guard->diag->arena, text), zone);
    issue->fix = "If the text has Z or an offset, remove zone_in. If not, use " ASSAY_ISO8601
                 " and then to_utc.";
    return false;
}

bool assay_clock_move(assay_guard *guard, const assay_expr *call)
{
    const assay_expr *value = &call->args.items[0], *from = &call->args.items[1];
    if (!value->meaning->zone || value->meaning->zone == from->zone)
        return true;
    ASSAY_REPORT(guard->diag, ASSAY_RESOLUTION_ERROR, call,
                 "to_utc reads %s in %s, but its zone_in is %s",
                 assay_expr_label(guard->diag->arena, value), from->zone, value->meaning->zone)
        ->detail = "Both must name the source's clock, and by the same name.";
    return false;
}

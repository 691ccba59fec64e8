/* Meanings, columns, spans, issues and expressions. */
#include "server/rpc/report.h"

#include "core/plan/lineage.h"
#include "server/wire/message.h"

Assay__V1__Meaning *assay_report_meaning(assay_arena *arena, const assay_meaning *meaning,
                                         assay_str canonical)
{
    if (!meaning->unit && !meaning->zone && !meaning->is_parsed && canonical.len == 0)
        return NULL;
    Assay__V1__Meaning *out = assay_message_new(arena, &assay__v1__meaning__descriptor);
    out->unit = assay_message_string(assay_unit_names[meaning->unit]);
    out->tax_basis = assay_message_string(assay_basis_names[meaning->basis]);
    out->currency = assay_message_string(meaning->currency);
    out->zone_in = assay_message_string(meaning->zone);
    out->needs_zone = meaning->is_parsed && !meaning->zone;
    if (meaning->currency_column)
        assay_message_set_text(arena, &out->base, &out->currency_column,
                               meaning->currency_column->name);
    if (canonical.len)
        assay_message_set_text(arena, &out->base, &out->canonical, canonical);
    return out;
}

char **assay_report_domain(assay_arena *arena, const assay_domain *domain, size_t *count)
{
    char **names = ASSAY_NEW_ARRAY(arena, char *, ASSAY_KIND_COUNT);
    for (*count = 0; domain->kinds[*count]; ++*count)
        names[*count] = assay_message_string(assay_kind_name(domain->kinds[*count]));
    return names;
}

static void report_column(assay_arena *arena, const assay_plan_column *column,
                          Assay__V1__Column *out)
{
    assay_message_set_text(arena, &out->base, &out->name, column->name);
    out->logical_type = assay_message_string(assay_kind_name(column->type.kind));
    out->precision = column->type.precision;
    out->scale = column->type.scale;
    out->is_nullable = assay_plan_is_nullable(column);
    out->is_primary_key = assay_plan_is_key(column);
    out->meaning = assay_report_meaning(arena, column->meaning, column->canonical);
}

void assay_report_scan(assay_arena *arena, const assay_plan_node *scan, Assay__V1__Resource *out)
{
    out->n_columns = scan->columns.count;
    out->columns = assay_message_list(arena, &assay__v1__column__descriptor, out->n_columns);
    for (size_t i = 0; i < out->n_columns; i++) {
        report_column(arena, &scan->columns.items[i], out->columns[i]);
        out->columns[i]->is_domain = scan->columns.items[i].source->is_domain;
        out->columns[i]->native_type =
            assay_message_string(scan->columns.items[i].source->native_type);
    }
}

void assay_report_output(assay_arena *arena, const assay_output *output, Assay__V1__Resource *out)
{
    const assay_origins *origins = assay_lineage(arena, output);
    assay_message_set_text(arena, &out->base, &out->name, output->name);
    out->n_columns = output->columns.count;
    out->columns = assay_message_list(arena, &assay__v1__column__descriptor, out->n_columns);
    for (size_t i = 0; i < out->n_columns; i++) {
        Assay__V1__Column *column = out->columns[i];
        report_column(arena, output->columns.items[i], column);
        column->source_columns = ASSAY_NEW_ARRAY(arena, char *, origins[i].count);
        ASSAY_EACH (origin, origins[i])
            column->source_columns[column->n_source_columns++] =
                assay_message_string((*origin)->name.ptr);
    }
}

static Assay__V1__Position *position_of(assay_locator *locator, uint32_t offset)
{
    assay_position at = assay_locate(locator, offset);
    Assay__V1__Position *out = assay_message_new(locator->arena, &assay__v1__position__descriptor);
    out->line = (int32_t)at.line;
    out->column = (int32_t)at.column;
    out->utf16_column = (int32_t)at.utf16_column;
    out->offset = (int32_t)offset;
    return out;
}

static Assay__V1__Span *span_of(assay_locator *locator, assay_span span)
{
    Assay__V1__Span *out = assay_message_new(locator->arena, &assay__v1__span__descriptor);
    out->start = position_of(locator, span.start);
    out->end = position_of(locator, span.end);
    return out;
}

static void report_issue(assay_locator *locator, const assay_issue *issue, Assay__V1__Issue *out)
{
    out->code = assay_message_string(assay_codes[issue->code].name);
    out->path = assay_message_string(issue->path);
    out->span = span_of(locator, issue->span);
    out->message = assay_message_string(issue->message);
    out->detail = assay_message_string(issue->detail);
    out->fix = assay_message_string(issue->fix);
    if (issue->edit.text) {
        out->edit = assay_message_new(locator->arena, &assay__v1__edit__descriptor);
        out->edit->span = span_of(locator, issue->edit.span);
        out->edit->new_text = assay_message_string(issue->edit.text);
    }
    if (issue->related.text) {
        out->related = assay_message_new(locator->arena, &assay__v1__note__descriptor);
        out->related->span = span_of(locator, issue->related.span);
        out->related->message = assay_message_string(issue->related.text);
    }
}

static void report_expression(assay_locator *locator, const assay_expr *expr,
                              Assay__V1__Expression *out)
{
    out->path = assay_message_string(expr->path.ptr);
    out->span = span_of(locator, expr->span);
    out->logical_type = assay_message_string(assay_kind_name(expr->type.kind));
    out->precision = expr->type.precision;
    out->scale = expr->type.scale;
    out->meaning = assay_report_meaning(locator->arena, expr->meaning, (assay_str){0});
}

void assay_report_definition(assay_definition *definition, assay_str text, bool with_types,
                             Assay__V1__DocumentReport *out)
{
    assay_arena *arena = definition->diag.arena;
    assay_locator locator = {.arena = arena, .text = text};
    assay_diag_sort(&definition->diag);
    out->format = assay_message_string(definition->format);
    out->valid = definition->diag.issues.count == 0;
    out->n_issues = definition->diag.issues.count;
    out->issues = assay_message_list(arena, &assay__v1__issue__descriptor, out->n_issues);
    for (size_t i = 0; i < out->n_issues; i++)
        report_issue(&locator, definition->diag.issues.items[i], out->issues[i]);
    if (!with_types)
        return;

    out->n_outputs = definition->plan.outputs.count;
    out->outputs = assay_message_list(arena, &assay__v1__resource__descriptor, out->n_outputs);
    for (size_t i = 0; i < out->n_outputs; i++)
        assay_report_output(arena, &definition->plan.outputs.items[i], out->outputs[i]);
    out->n_expressions = definition->expressions.count;
    out->expressions =
        assay_message_list(arena, &assay__v1__expression__descriptor, out->n_expressions);
    for (size_t i = 0; i < out->n_expressions; i++)
        report_expression(&locator, definition->expressions.items[i], out->expressions[i]);
}

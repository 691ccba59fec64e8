/* Columns, spans, issues and expressions. */
#include "server/rpc/report.h"

#include "server/wire/message.h"

static void report_column(assay_arena *arena, const assay_column *column, Assay__V1__Column *out)
{
    assay_message_set_text(arena, &out->base, &out->name, column->name);
    out->logical_type = assay_message_string(assay_kind_name(column->type.kind));
    out->precision = column->type.precision;
    out->scale = column->type.scale;
    out->is_nullable = column->is_nullable;
    out->is_primary_key = column->is_primary_key;
    out->native_type = assay_message_string(column->native_type);
}

void assay_report_schema(assay_arena *arena, const assay_schema *schema, Assay__V1__Resource *out)
{
    out->n_columns = schema->count;
    out->columns = assay_message_list(arena, &assay__v1__column__descriptor, schema->count);
    for (size_t i = 0; i < schema->count; i++)
        report_column(arena, &schema->items[i], out->columns[i]);
}

static void report_output(assay_arena *arena, const assay_output *output, Assay__V1__Resource *out)
{
    assay_message_set_text(arena, &out->base, &out->name, output->name);
    out->n_columns = output->columns.count;
    out->columns = assay_message_list(arena, &assay__v1__column__descriptor, out->n_columns);
    for (size_t i = 0; i < out->n_columns; i++) {
        const assay_named_column *named = &output->columns.items[i];
        assay_column column = {
            .name = named->name,
            .type = named->column->type,
            .is_nullable = assay_plan_is_nullable(named->column),
            .is_primary_key = assay_plan_is_key(named->column),
        };
        report_column(arena, &column, out->columns[i]);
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
        report_output(arena, &definition->plan.outputs.items[i], out->outputs[i]);
    out->n_expressions = definition->expressions.count;
    out->expressions =
        assay_message_list(arena, &assay__v1__expression__descriptor, out->n_expressions);
    for (size_t i = 0; i < out->n_expressions; i++)
        report_expression(&locator, definition->expressions.items[i], out->expressions[i]);
}

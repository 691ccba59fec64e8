/* Chooses a front end, and runs the stages in order. */
#include "core/check.h"

#include "core/base/utf8.h"
#include "core/doc/read.h"
#include "core/doc/shape.h"

static assay_definition *new_definition(assay_arena *arena)
{
    assay_definition *definition = ASSAY_NEW(arena, assay_definition);
    definition->diag.arena = definition->plan.arena = arena;
    return definition;
}

static void parse_steps(assay_definition *definition, const assay_node *root, assay_options options)
{
    assay_diag *diag = &definition->diag;
    definition->format = "steps";
    if (!root)
        return;
    const assay_steps *steps = assay_steps_parse(diag, root, options.catalog);
    definition->version = steps->version;
    if (diag->issues.count)
        return;
    ASSAY_EACH (resource, steps->resources)
        if (options.only.len == 0 || assay_str_equal(options.only, resource->name->text))
            ASSAY_PUSH(diag->arena, definition->inputs,
                       (assay_input){.name = resource->name->text, .syntax = resource});
    if (definition->inputs.count == 0 && options.must_name_it)
        assay_report_at(diag, ASSAY_UNKNOWN_RESOURCE, ASSAY_STR("resources"),
                        steps->resources.items[0].name->span, "the definition has no steps for %s",
                        assay_quote(diag->arena, options.only));
}

assay_definition *assay_parse_tree(assay_arena *arena, const assay_node *root,
                                   assay_options options)
{
    assay_definition *definition = new_definition(arena);
    parse_steps(definition, root, options);
    return definition;
}

assay_definition *assay_parse_text(assay_arena *arena, assay_str name, assay_str text,
                                   assay_options options)
{
    assay_definition *definition = new_definition(arena);
    const assay_node *root = assay_read_text(&definition->diag, name, text);
    if (options.skip_if_unrecognized && !assay_steps_recognize(root, text))
        return new_definition(arena);
    parse_steps(definition, root, options);
    return definition;
}

void assay_keep_steps(assay_definition *definition, const assay_input *filled, size_t count)
{
    assay_input *input = definition->inputs.items;
    assay_steps_resource *part = ASSAY_NEW(definition->diag.arena, assay_steps_resource);
    *part = *input->syntax;
    part->steps.count = ASSAY_MIN(count, part->steps.count);
    *input = *filled;
    input->syntax = part;
}

static assay_closest closest_alternative(assay_diag *diag, const assay_input *absent)
{
    assay_closest closest = assay_closest_to(absent->name);
    if (assay_diag_may_search(diag, absent->alternative_count))
        for (size_t i = 0; i < absent->alternative_count; i++)
            assay_closest_offer(&closest, absent->alternatives[i]);
    return closest;
}

static void report_absence(assay_diag *diag, const assay_input *input)
{
    const assay_node *name = input->syntax->name;
    assay_path path = assay_path_key(NULL, ASSAY_STR("resources"), input->name);
    assay_issue *issue =
        assay_report(diag, ASSAY_UNKNOWN_RESOURCE, &path, name->span, "%s", input->absence);
    assay_closest closest = closest_alternative(diag, input);
    assay_suggest(diag->arena, issue, &closest, name);
}

void assay_check(assay_definition *definition, const assay_catalog *catalog)
{
    assay_guard guard = {.diag = &definition->diag, .catalog = catalog};
    ASSAY_EACH (input, definition->inputs) {
        if (input->schema)
            assay_steps_compile(&guard, input->syntax, input->schema, input->declarations,
                                &definition->plan, &definition->expressions);
        else
            report_absence(&definition->diag, input);
    }
    definition->first_conversion = guard.first_conversion;
}

static void check_rate_column(assay_definition *definition, const assay_input *table,
                              assay_str name, assay_rate_role role)
{
    /* A file's column with no value in it is a string. */
    static const struct {
        assay_kinds kinds;
        const char *phrase;
    } wanted[] = {{ASSAY_ONLY(ASSAY_STRING), "a string"},
                  {ASSAY_NUMBERS, "a number"},
                  {ASSAY_DATES | ASSAY_ONLY(ASSAY_STRING), "a date or a timestamp"}};
    size_t which = role < ASSAY_RATE_VALUE ? 0 : role == ASSAY_RATE_VALUE ? 1 : 2;
    assay_diag *diag = &definition->diag;
    assay_closest closest = assay_closest_to(name);
    const assay_column *found = NULL;
    ASSAY_EACH (column, *table->schema) {
        found = assay_str_equal(column->name, name) ? column : found;
        assay_closest_offer(&closest, column->name);
    }
    if (found && assay_kinds_have(wanted[which].kinds, found->type.kind))
        return;
    const char *holder = assay_quote(diag->arena, table->name),
               *label = assay_quote(diag->arena, name);
    if (found)
        ASSAY_REPORT(diag, ASSAY_TYPE_CHECK_ERROR, definition->first_conversion,
                     "fx_rates.%s must be %s, but %s of %s is %s", assay_rate_role_names[role],
                     wanted[which].phrase, label, holder,
                     assay_type_describe(diag->arena, found->type));
    else
        assay_suggest(diag->arena,
                      ASSAY_REPORT(diag, ASSAY_MISSING_REFERENCE, definition->first_conversion,
                                   "%s has no column %s, which the catalog gives as fx_rates.%s",
                                   holder, label, assay_rate_role_names[role]),
                      &closest, NULL);
}

bool assay_check_rates(assay_definition *definition, const assay_rates *rates,
                       const assay_input *table)
{
    assay_diag *diag = &definition->diag;
    size_t issues_before = diag->issues.count;
    for (assay_rate_role role = 0; table->schema && role < ASSAY_RATE_ROLE_COUNT; role++)
        check_rate_column(definition, table, rates->columns[role], role);
    if (!table->schema) {
        assay_closest closest = closest_alternative(diag, table);
        assay_suggest(diag->arena,
                      ASSAY_REPORT(diag, ASSAY_MISSING_REFERENCE, definition->first_conversion,
                                   "the catalog's table of rates is missing: %s", table->absence),
                      &closest, NULL);
    }
    return diag->issues.count == issues_before;
}

void assay_check_runs(assay_definition *definition, const assay_output *output,
                      assay_sql_target target)
{
    target.dialect = assay_dialect_named(assay_str_of(output->schema->engine));
    target.is_run = target.keeps_losses = true;
    if (definition->version > 1 && target.dialect != ASSAY_DIALECT_COUNT)
        assay_sql_lower(&definition->diag, &target, output);
}

void assay_check_stray(assay_definition *definition, const assay_input *absent)
{
    assay_diag *diag = &definition->diag;
    const assay_node *name = definition->inputs.items->syntax->name;
    assay_path resource = assay_path_key(NULL, ASSAY_STR("resources"), name->text);
    assay_path path = assay_path_index(&resource, ASSAY_STR("steps"), 0);
    assay_issue *issue = assay_report(diag, ASSAY_UNKNOWN_RESOURCE, &path, name->span,
                                      "%s, but has declarations for it", absent->absence);
    issue->detail = "They guard nothing.";
    assay_closest closest = closest_alternative(diag, absent);
    assay_suggest(diag->arena, issue, &closest, NULL);
}

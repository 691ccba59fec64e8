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
    definition->root = root;
    definition->is_malformed = diag->issues.count;
    if (!root)
        return;
    assay_diag guesses = {.arena = diag->arena};
    const assay_steps *steps =
        assay_steps_parse(definition->is_malformed ? &guesses : diag, root, options.catalog);
    definition->version = steps->version;
    definition->is_malformed = diag->issues.count;
    if (definition->is_malformed && !options.is_draft)
        return;
    if (options.is_draft)
        definition->histories = ASSAY_NEW_ARRAY(diag->arena, assay_history, steps->resources.count);
    ASSAY_EACH (resource, steps->resources)
        if (options.only.len == 0 || assay_str_equal(options.only, resource->name->text))
            ASSAY_PUSH(diag->arena, definition->inputs,
                       (assay_input){.name = resource->name->text, .syntax = resource});
    if (definition->inputs.count == 0 && options.must_name_it && !definition->is_malformed)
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
    const assay_node *guess = !root && (options.is_draft || options.is_being_typed)
                                  ? assay_read_leniently(arena, text, 0)
                                  : root;
    if (options.skip_if_unrecognized &&
        !assay_steps_recognize(options.is_being_typed ? guess : root, text))
        return new_definition(arena);
    parse_steps(definition, options.is_draft ? guess : root, options);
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

static void report_absence(assay_diag *diag, const assay_input *input)
{
    const assay_node *name = input->syntax->name;
    assay_path path = assay_path_key(NULL, ASSAY_STR("resources"), input->name);
    assay_issue *issue =
        assay_report(diag, ASSAY_UNKNOWN_RESOURCE, &path, name->span, "%s", input->absence);
    assay_closest closest = assay_input_closest(diag, input);
    assay_suggest(diag->arena, issue, &closest, name);
}

void assay_check(assay_definition *definition, const assay_catalog *catalog)
{
    assay_diag guesses = {.arena = definition->diag.arena};
    assay_guard guard = {.diag = definition->is_malformed ? &guesses : &definition->diag,
                         .catalog = catalog};
    for (size_t i = 0; i < definition->inputs.count; i++) {
        const assay_input *input = &definition->inputs.items[i];
        if (input->schema)
            assay_steps_compile(&guard, input->syntax, input->schema, input->declarations,
                                &definition->plan, &definition->expressions,
                                definition->histories ? &definition->histories[i] : NULL);
        else if (input->absence)
            report_absence(guard.diag, input);
    }
    if (definition->is_malformed)
        definition->plan.outputs.count = 0;
    else
        definition->first_conversion = guard.first_conversion;
}

bool assay_check_rates(assay_definition *definition, const assay_rates *rates,
                       const assay_input *table)
{
    return assay_check_rate_table(&definition->diag, definition->first_conversion, rates, table);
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
    assay_closest closest = assay_input_closest(diag, absent);
    assay_suggest(diag->arena, issue, &closest, NULL);
}

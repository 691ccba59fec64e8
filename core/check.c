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
    const assay_steps *steps = root ? assay_steps_parse(diag, root) : NULL;
    if (!steps)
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

static void report_absence(assay_diag *diag, const assay_input *input)
{
    const assay_node *name = input->syntax->name;
    assay_path path = assay_path_key(NULL, ASSAY_STR("resources"), input->name);
    assay_issue *issue =
        assay_report(diag, ASSAY_UNKNOWN_RESOURCE, &path, name->span, "%s", input->absence);
    assay_closest closest = assay_closest_to(input->name);
    if (assay_diag_may_search(diag, input->alternative_count))
        for (size_t i = 0; i < input->alternative_count; i++)
            assay_closest_offer(&closest, input->alternatives[i]);
    assay_suggest(diag->arena, issue, &closest, name);
}

void assay_check(assay_definition *definition)
{
    ASSAY_EACH (input, definition->inputs) {
        if (input->schema)
            assay_steps_compile(&definition->diag, input->syntax, input->schema, &definition->plan,
                                &definition->expressions);
        else
            report_absence(&definition->diag, input);
    }
}

/* The grammar of step definitions, with a function for each rule. A faulty part is reported, and
 * the rest is still read. */
#include "core/formats/steps/steps.h"

#include "core/base/utf8.h"
#include "core/doc/shape.h"

#include <math.h>

static void expression(assay_diag *diag, assay_path *path, const assay_node *node, assay_expr *out);

static void literal(assay_diag *diag, assay_path *path, const assay_node *node, assay_expr *out)
{
    out->kind = ASSAY_EXPR_LITERAL;
    out->token = node;
    if (assay_node_is_number(node) && !isfinite(assay_node_to_double(diag->arena, node)))
        assay_report(diag, ASSAY_SPEC_PARSE_ERROR, path, node->span,
                     "the number is too large, or not finite");
}

static void column(assay_diag *diag, assay_path *parent, const assay_node *name, assay_expr *out)
{
    assay_path path = assay_path_field(parent, ASSAY_STR("col"));
    assay_shape_is_name(diag, &path, name, "a column name");
    out->kind = ASSAY_EXPR_COLUMN;
    out->token = name;
}

static void report_unknown_function(assay_diag *diag, assay_path *path, const assay_node *name)
{
    assay_issue *issue = assay_report(diag, ASSAY_UNKNOWN_TRANSFORM, path, name->span,
                                      "unknown function %s", assay_quote(diag->arena, name->text));
    assay_functions functions = assay_steps_functions();
    assay_closest closest = assay_closest_to(name->text);
    assay_closest_offer(&closest, ASSAY_STR("col"));
    if (assay_diag_may_search(diag, functions.count))
        ASSAY_EACH (function, functions)
            assay_closest_offer(&closest, function->name);
    if (!assay_suggest(diag->arena, issue, &closest, name) && assay_str_is(name->text, "column"))
        issue->fix = "Did you mean \"col\"?";
}

static void call(assay_diag *diag, assay_path *parent, const assay_entry *entry, assay_expr *out)
{
    assay_str name = entry->key.text;
    assay_path path = assay_path_field(parent, name);
    out->kind = ASSAY_EXPR_CALL;
    out->token = &entry->key;
    out->function = assay_function_find(assay_steps_functions(), name);
    if (!out->function) {
        report_unknown_function(diag, &path, &entry->key);
        return;
    }

    const assay_node *args = &entry->value;
    out->args.count = args->kind == ASSAY_NODE_LIST ? args->list.count : 1;
    out->args.items = ASSAY_NEW_ARRAY(diag->arena, assay_expr, out->args.count);
    if (args->kind != ASSAY_NODE_LIST) {
        expression(diag, &path, args, out->args.items);
    } else if (assay_shape_is_filled(diag, &path, args, ASSAY_NODE_LIST, "a list of arguments")) {
        for (size_t i = 0; i < args->list.count; i++) {
            assay_path item = assay_path_index(parent, name, i);
            expression(diag, &item, &args->list.items[i], &out->args.items[i]);
        }
    }
}

static void several_keys(assay_diag *diag, assay_path *path, const assay_node *node)
{
    const assay_node *first = &node->map.items[0].key, *second = &node->map.items[1].key;
    if (node->map.count == 2 && assay_str_equal(first->text, second->text)) {
        assay_shape_report_repeat(diag, path, first, second);
        return;
    }
    assay_report(diag, ASSAY_SPEC_PARSE_ERROR, path, node->span,
                 "an expression has one key, but this has %zu", node->map.count)
        ->fix = "Put several arguments in a list, and nest one call inside another.";
    ASSAY_EACH (entry, node->map) {
        assay_path key = assay_path_field(path, entry->key.text);
        if (assay_str_is(entry->key.text, "col"))
            assay_report(diag, ASSAY_SPEC_PARSE_ERROR, &key, entry->key.span,
                         "\"col\" cannot stand beside another key");
        else
            call(diag, path, entry, &(assay_expr){0});
    }
}

static void expression(assay_diag *diag, assay_path *path, const assay_node *node, assay_expr *out)
{
    out->span = node->span;
    bool is_map = node->kind == ASSAY_NODE_MAP;
    if (node->kind == ASSAY_NODE_NULL || node->kind == ASSAY_NODE_LIST ||
        (is_map && node->map.count == 0))
        assay_shape_refuse(diag, path, node, "an expression", "a literal, {col: name} or a call");
    else if (!is_map)
        literal(diag, path, node, out);
    else if (node->map.count > 1)
        several_keys(diag, path, node);
    else if (assay_str_is(node->map.items->key.text, "col"))
        column(diag, path, &node->map.items->value, out);
    else
        call(diag, path, node->map.items, out);
}

static void allocate_entries(assay_diag *diag, assay_step *step, size_t count)
{
    step->entries.items = ASSAY_NEW_ARRAY(diag->arena, assay_step_entry, count);
    step->entries.count = count;
}

/* Sets the names of a step's entries from the keys of its map, and returns the map's entries. */
static assay_entries column_map(assay_diag *diag, assay_path *parent, const assay_field *field,
                                const char *what, assay_step *out)
{
    assay_path path = assay_path_field(parent, field->key->text);
    if (!assay_shape_is_filled(diag, &path, field->value, ASSAY_NODE_MAP, what))
        return (assay_entries){0};
    assay_entries entries = assay_shape_sorted(diag, parent, field->key->text, field->value);
    allocate_entries(diag, out, entries.count);
    for (size_t i = 0; i < entries.count; i++) {
        out->entries.items[i].name = &entries.items[i]->key;
        assay_shape_is_name(diag, &path, &entries.items[i]->key, "a column name");
    }
    return entries;
}

static void rename_step(assay_diag *diag, assay_path *parent, const assay_field *field,
                        assay_step *out)
{
    out->kind = ASSAY_STEP_RENAME;
    assay_entries entries = column_map(diag, parent, field, "\"rename\"", out);
    for (size_t i = 0; i < entries.count; i++) {
        assay_path path = assay_path_key(parent, field->key->text, entries.items[i]->key.text);
        out->entries.items[i].new_name = &entries.items[i]->value;
        assay_shape_is_name(diag, &path, &entries.items[i]->value, "a new name");
    }
}

static void drop_step(assay_diag *diag, assay_path *parent, const assay_field *field,
                      assay_step *out)
{
    out->kind = ASSAY_STEP_DROP;
    const assay_node *names = field->value;
    assay_path path = assay_path_field(parent, field->key->text);
    if (!assay_shape_is_filled(diag, &path, names, ASSAY_NODE_LIST, "\"drop\""))
        return;
    allocate_entries(diag, out, names->list.count);
    for (size_t i = 0; i < names->list.count; i++) {
        path = assay_path_index(parent, field->key->text, i);
        out->entries.items[i].name = &names->list.items[i];
        assay_shape_is_name(diag, &path, &names->list.items[i], "a column name");
    }
}

static void compute_step(assay_diag *diag, assay_path *parent, const assay_field *field,
                         assay_step *out)
{
    out->kind = ASSAY_STEP_COMPUTE;
    assay_entries entries = column_map(diag, parent, field, "\"compute\"", out);
    for (size_t i = 0; i < entries.count; i++) {
        assay_path path = assay_path_key(parent, field->key->text, entries.items[i]->key.text);
        expression(diag, &path, &entries.items[i]->value, &out->entries.items[i].value);
    }
}

static void step(assay_diag *diag, assay_path *path, const assay_node *node, assay_step *out)
{
    static void (*const actions[])(assay_diag *, assay_path *, const assay_field *,
                                   assay_step *) = {rename_step, drop_step, compute_step};
    assay_field fields[] = {
        {.name = "rename"}, {.name = "drop"}, {.name = "compute"}, {.name = "where"}};
    const assay_field *where = &fields[ASSAY_COUNT_OF(actions)], *action = NULL;
    bool is_sound = assay_shape_record(diag, path, node, "a step", fields, ASSAY_COUNT_OF(fields));

    for (size_t i = 0; i < ASSAY_COUNT_OF(actions); i++) {
        if (!fields[i].key)
            continue;
        if (action)
            assay_report(diag, ASSAY_SPEC_PARSE_ERROR, path, fields[i].key->span,
                         "a step cannot both %s and %s", action->name, fields[i].name)
                ->fix = "Make them two steps.";
        action = &fields[i];
        actions[i](diag, path, action, out);
    }
    if (!action && is_sound)
        assay_report(diag, ASSAY_SPEC_PARSE_ERROR, path, node->span,
                     "a step needs one of rename, drop and compute");
    if (!where->key)
        return;
    if (action && out->kind != ASSAY_STEP_COMPUTE)
        assay_report(diag, ASSAY_SPEC_PARSE_ERROR, path, where->key->span,
                     "\"where\" goes with compute, not with %s", action->name);
    assay_path condition = assay_path_field(path, where->key->text);
    out->where = ASSAY_NEW(diag->arena, assay_expr);
    expression(diag, &condition, where->value, out->where);
}

static assay_steps_resource resource(assay_diag *diag, const assay_entry *entry)
{
    assay_steps_resource out = {.name = &entry->key};
    assay_path path = assay_path_key(NULL, ASSAY_STR("resources"), entry->key.text);
    assay_path list = assay_path_field(&path, ASSAY_STR("steps"));
    assay_field steps = {.name = "steps", .is_required = true};
    assay_shape_record(diag, &path, &entry->value, "a resource", &steps, 1);
    if (!steps.value ||
        !assay_shape_is_filled(diag, &list, steps.value, ASSAY_NODE_LIST, "\"steps\""))
        return out;

    out.steps.count = steps.value->list.count;
    out.steps.items = ASSAY_NEW_ARRAY(diag->arena, assay_step, out.steps.count);
    for (size_t i = 0; i < out.steps.count; i++) {
        assay_path item = assay_path_index(&path, list.field, i);
        step(diag, &item, &steps.value->list.items[i], &out.steps.items[i]);
    }
    return out;
}

static void version(assay_diag *diag, const assay_node *node)
{
    int64_t number;
    if (assay_node_to_int64(diag->arena, node, &number) && number == ASSAY_STEPS_VERSION)
        return;
    assay_path path = assay_path_field(NULL, ASSAY_STR("version"));
    assay_report(diag, ASSAY_SPEC_PARSE_ERROR, &path, node->span,
                 "the version must be the number 1, but is %s", assay_node_show(diag->arena, node));
}

assay_steps *assay_steps_parse(assay_diag *diag, const assay_node *root)
{
    assay_steps *steps = ASSAY_NEW(diag->arena, assay_steps);
    assay_field fields[] = {{.name = "version", .is_required = true},
                            {.name = "resources", .is_required = true}};
    assay_shape_record(diag, NULL, root, "a definition", fields, ASSAY_COUNT_OF(fields));
    if (fields[0].value)
        version(diag, fields[0].value);

    const assay_node *resources = fields[1].value;
    assay_path path = assay_path_field(NULL, ASSAY_STR("resources"));
    if (resources &&
        assay_shape_is_filled(diag, &path, resources, ASSAY_NODE_MAP, "\"resources\"")) {
        assay_entries entries = assay_shape_sorted(diag, NULL, path.field, resources);
        ASSAY_EACH (entry, entries)
            ASSAY_PUSH(diag->arena, steps->resources, resource(diag, *entry));
    }
    return diag->issues.count ? NULL : steps;
}

static bool mentions(assay_str text, const char *word)
{
    return text.len && memmem(text.ptr, text.len, word, strlen(word));
}

/* Kustomize, Azure Pipelines and others have a `resources` key too. */
bool assay_steps_recognize(const assay_node *root, assay_str text)
{
    if (!root)
        return mentions(text, "resources") && mentions(text, "steps");
    const assay_node *resources = assay_node_get(root, "resources");
    if (resources && resources->kind == ASSAY_NODE_MAP)
        ASSAY_EACH (entry, resources->map)
            if (assay_node_get(&entry->value, "steps"))
                return true;
    return resources && assay_node_get(root, "version");
}

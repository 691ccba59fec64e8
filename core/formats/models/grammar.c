/* The grammar of each kind of document. A key of any shape is one that Assay only lets pass. */
#include "core/formats/models/grammar.h"

#define any assay_any_grammar
#define text assay_text_grammar
#define name assay_name_grammar
#define names assay_names_grammar
#define boolean assay_boolean_grammar
#define version assay_version_grammar
#define member assay_member_grammar
#define bound assay_bound_grammar
#define json_path assay_path_grammar

static const assay_grammar *choose_rule(assay_diag *diag, assay_path *path, const assay_node *node,
                                        const assay_grammar *rules, size_t count)
{
    if (!assay_shape_is(diag, path, node, ASSAY_NODE_MAP, "a rule"))
        return NULL;
    const char **kinds = ASSAY_NEW_ARRAY(diag->arena, const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        if (assay_node_has_word(node, "rule", kinds[i] = rules[i].branch))
            return &rules[i];
    if (assay_node_get(node, "rule"))
        assay_grammar_check(diag, path, assay_node_get(node, "rule"),
                            &(assay_grammar){ASSAY_GRAMMAR_WORD, .words = kinds}, "rule");
    else
        assay_refuse_record(diag, path, node, "a rule needs the key \"rule\"");
    return NULL;
}

static void check_repair(assay_diag *diag, assay_path *path, const assay_node *node)
{
    if (assay_node_has_word(node, "on_fail", "repair") != (assay_node_find(node, "repair") != NULL))
        assay_refuse_record(diag, path, node, "on_fail: repair and the key \"repair\" go together");
}

static void check_bounded_rule(assay_diag *diag, assay_path *path, const assay_node *node)
{
    check_repair(diag, path, node);
    assay_check_bounds(diag, path, node);
}

static void check_charset(assay_diag *diag, assay_path *path, const assay_node *node)
{
    check_repair(diag, path, node);
    if (!assay_node_find(node, "allow") == !assay_node_find(node, "forbid"))
        assay_refuse_record(diag, path, node, "charset needs either allow or forbid");
}

static void check_years(assay_diag *diag, assay_path *path, const assay_node *node)
{
    if (assay_node_integer(diag->arena, node, "start_year", 0) >
        assay_node_integer(diag->arena, node, "end_year", 0))
        assay_refuse_record(diag, path, node, "start_year is after end_year");
}

/* clang-format off */
static const assay_grammar
    cardinality     = {WORDS("many_to_one", "one_to_one", "one_to_many")},
    materialization = {WORDS("full", "incremental_by_key", "incremental_by_partition")},
    flag_or_fail    = {WORDS("flag", "fail")},
    on_fail         = {WORDS("flag", "quarantine", "fail", "repair")},
    positive        = {ASSAY_GRAMMAR_INTEGER, .least = 1},
    count           = {ASSAY_GRAMMAR_INTEGER, .least = 0},
    some_names      = {LIST(name), .least = 1},
    repair          = {RECORD("a repair", NEEDS("via", name), NEEDS("fallback", name), TAKES("parameters", any))};

/* Metrics, and their templates. */
#define METRIC_KEYS \
    TAKES("description", text), TAKES("requires", names), TAKES("requires_metrics", names), \
    TAKES("grain", name), TAKES("agg", name), TAKES("expr", text), TAKES("ratio", ratio), \
    TAKES("semi_additive", policy), TAKES("filter", filters), TAKES("derived", any), TAKES("cumulative", any)

static const assay_grammar
    additivity = {WORDS("additive", "semi_additive", "non_additive", "ratio", "distinct_count")},
    ratio      = {RECORD("a ratio", NEEDS("numerator", name), NEEDS("denominator", name),
                         TAKES("includes_zero_denominator", boolean))},
    which      = {WORDS("last", "first", "avg", "min", "max")},
    policy     = {RECORD("a policy", NEEDS("over", name), NEEDS("rule", which))},
    filters    = {LIST(assay_filter_grammar)},
    template   = {RECORD("a template", NEEDS("additivity", additivity), METRIC_KEYS)},
    metric     = {RECORD("a metric", TAKES("additivity", additivity), METRIC_KEYS, TAKES("template", name),
                         TAKES("id", any), TAKES("owner", any))},
    metrics    = {MAP(member, metric)},
    metric_set = {RECORD("a file of metrics", NEEDS("metrics_version", version), NEEDS("metrics", metrics))};

/* The catalog. Its own reader takes the rates and the functions further. */
static const assay_grammar
    unit       = {WORDS("currency", "count")},
    tax_basis  = {WORDS("net", "gross", "tax", "unknown")},
    recipe     = {RECORD("a recipe", NEEDS("id", name), NEEDS("requires", names), TAKES("expr", text),
                         TAKES("types", any))},
    recipes    = {LIST(recipe)},
    canonical  = {RECORD("a canonical field", NEEDS("entity", name), NEEDS("type", assay_type_grammar),
                         TAKES("unit", unit), TAKES("tax_basis", tax_basis),
                         TAKES("currency", assay_currency_grammar), TAKES("description", text),
                         TAKES("recipes", recipes), TAKES("id", any), TAKES("per_unit", any))},
    canonicals = {MAP(name, canonical)},
    link       = {RECORD("a canonical relationship", NEEDS("from", name), NEEDS("to", name),
                         NEEDS("via", name), NEEDS("cardinality", cardinality))},
    links      = {LIST(link)},
    templates  = {MAP(name, template)},
    day        = {WORDS("day")},
    year       = {ASSAY_GRAMMAR_INTEGER, .least = 1, .most = 9999},
    calendar   = {RECORD("date_dimension", TAKES("name", name), TAKES("grain", day),
                         NEEDS("start_year", year), NEEDS("end_year", year)), .check = check_years},
    rates      = {RECORD("fx_rates", NEEDS("relation", name), NEEDS("from", name), NEEDS("to", name),
                         NEEDS("rate", name), NEEDS("valid_from", name), NEEDS("valid_to", name))},
    catalog    = {RECORD("a catalog", NEEDS("catalog_version", version), NEEDS("vertical", name),
                         TAKES("canonical_fields", canonicals), TAKES("canonical_relationships", links),
                         TAKES("metric_templates", templates), TAKES("date_dimension", calendar),
                         TAKES("fx_rates", rates), TAKES("functions", any))};

/* Quality rules. */
#define RULE_KEYS NEEDS("rule", any), NEEDS("on_fail", on_fail), TAKES("repair", repair)
#define RULE(kind, check_, ...) {RECORD("the rule " kind, __VA_ARGS__), .branch = (kind), .check = (check_)}

static const assay_grammar
    literals     = {LIST(assay_literal_grammar), .least = 1},
    nfc          = {WORDS("nfc")},
    code_points  = {LIST(assay_code_points_grammar), .least = 1},
    on_missing   = {WORDS("unknown_member", "quarantine", "flag")},
    field_rules[] = {
        RULE("coercible", check_repair, RULE_KEYS),
        RULE("not_null", check_repair, RULE_KEYS),
        RULE("range", check_bounded_rule, RULE_KEYS, TAKES("min", bound), TAKES("max", bound)),
        RULE("length", check_bounded_rule, RULE_KEYS, TAKES("min", count), TAKES("max", count)),
        RULE("pattern", check_repair, RULE_KEYS, NEEDS("regex", assay_pattern_grammar)),
        RULE("in_enum", check_repair, RULE_KEYS),
        RULE("in_set", check_repair, RULE_KEYS, NEEDS("values", literals)),
        RULE("unique", check_repair, RULE_KEYS),
        RULE("normalize", check_repair, RULE_KEYS, NEEDS("form", nfc)),
        RULE("charset", check_charset, RULE_KEYS, TAKES("allow", code_points), TAKES("forbid", code_points)),
    },
    row_rules[] = {
        RULE("expression", check_repair, RULE_KEYS, NEEDS("name", assay_rule_name_grammar), NEEDS("expr", text)),
        RULE("referential", NULL, NEEDS("rule", any), NEEDS("via", name), NEEDS("on_missing", on_missing)),
    };
/* clang-format on */

static const assay_grammar *choose_field_rule(assay_diag *diag, assay_path *path,
                                              const assay_node *node)
{
    return choose_rule(diag, path, node, field_rules, ASSAY_COUNT_OF(field_rules));
}

static const assay_grammar *choose_row_rule(assay_diag *diag, assay_path *path,
                                            const assay_node *node)
{
    return choose_rule(diag, path, node, row_rules, ASSAY_COUNT_OF(row_rules));
}

/* clang-format off */
/* The entity model. */
static const assay_grammar
    members       = {LIST(assay_literal_grammar)},
    clauses       = {RECORD("assert", TAKES("min", assay_scalar_grammar), TAKES("max", assay_scalar_grammar),
                            TAKES("not_null", boolean), TAKES("enum", members), TAKES("regex", text))},
    field         = {RECORD("a field", NEEDS("type", assay_type_grammar), TAKES("required", boolean),
                            TAKES("canonical", name), TAKES("assert", clauses), TAKES("renamed_from", name),
                            TAKES("classification", any), TAKES("determines", any))},
    fields        = {MAP(member, field)},
    scd           = {WORDS("type1", "type2")},
    row_rule      = {CHOICE(choose_row_rule, "rule"), .branches = {row_rules, ASSAY_COUNT_OF(row_rules)}},
    row_quality   = {LIST(row_rule)},
    latest_by     = {WORDS("latest_by")},
    dedupe        = {RECORD("dedupe", NEEDS("keep", latest_by), NEEDS("field", name), TAKES("tie_break", names))},
    quarantine    = {RECORD("quarantine", NEEDS("retention", assay_duration_grammar),
                            TAKES("redact", assay_paths_grammar))},
    entity        = {RECORD("an entity", NEEDS("grain", text), NEEDS("key", some_names), NEEDS("fields", fields),
                            TAKES("scd", scd), TAKES("partition_by", assay_partitions_grammar),
                            TAKES("materialization", materialization), TAKES("quality", row_quality),
                            TAKES("dedupe", dedupe), TAKES("quarantine", quarantine),
                            TAKES("owner", any), TAKES("grants", any), TAKES("arrival_lag", any))},
    entities      = {MAP(assay_relation_grammar, entity)},
    columns       = {MAP(name, name), .least = 1},
    relationship  = {RECORD("a relationship", NEEDS("name", name), NEEDS("from", name), NEEDS("to", name),
                            NEEDS("via", columns), NEEDS("cardinality", cardinality),
                            TAKES("imported_from", any))},
    relationships = {LIST(relationship)},
    reconcile     = {RECORD("a reconcile check", NEEDS("name", assay_rule_name_grammar), NEEDS("left", text),
                            NEEDS("right", text), NEEDS("tolerance", assay_tolerance_grammar),
                            NEEDS("on_fail", flag_or_fail))},
    reconciles    = {LIST(reconcile)},
    coverage      = {RECORD("a coverage check", NEEDS("name", assay_rule_name_grammar),
                            NEEDS("relationship", name), NEEDS("on_fail", flag_or_fail), TAKES("min", positive))},
    coverages     = {LIST(coverage)},
    entity_model  = {RECORD("an entity model", NEEDS("spec_version", version), NEEDS("entities", entities),
                            TAKES("relationships", relationships), TAKES("reconcile", reconciles),
                            TAKES("coverage", coverages))};

/* The parts of mappings and marts that come in several shapes. */
#define CHAIN_KEYS \
    NEEDS("from", json_path), TAKES("transform", chain), TAKES("currency_in", currency_in), TAKES("zone_in", name)

static const assay_grammar *choose_currency(assay_diag *diag, assay_path *path, const assay_node *node);

static const assay_grammar
    by_row      = {RECORD("a currency that varies by row", NEEDS("column", name))},
    currency_in = {.choose = choose_currency},
    chain       = {LIST(assay_step_grammar)},
    field_rule  = {CHOICE(choose_field_rule, "rule"), .branches = {field_rules, ASSAY_COUNT_OF(field_rules)}},
    quality     = {LIST(field_rule)},
    operands    = {MAP(name, json_path)},
    simple      = {RECORD("a field", CHAIN_KEYS, TAKES("quality", quality)), .branch = "simple"},
    by_recipe   = {RECORD("a field with a recipe", NEEDS("recipe", name), NEEDS("from", operands),
                          TAKES("direct", json_path), TAKES("quality", quality)), .branch = "recipe"},
    by_step     = {RECORD("a field with a step", NEEDS("step", name), TAKES("from", operands),
                          TAKES("parameters", any), TAKES("quality", quality)), .branch = "macro"},
    constant    = {RECORD("a constant field", NEEDS("const", any), TAKES("quality", quality),
                          TAKES("currency_in", any), TAKES("zone_in", any)), .branch = "const"},
    current     = {WORDS("current")},
    via_step    = {RECORD("a via step", NEEDS("via", name), NEEDS("prefix", name), TAKES("as_of", name),
                          TAKES("reading", current), TAKES("role_of", any)), .branch = "via"},
    date_step   = {RECORD("a date step", NEEDS("date", name), NEEDS("role", member)), .branch = "date"};
/* clang-format on */

static const assay_grammar *choose_currency(assay_diag *diag, assay_path *path,
                                            const assay_node *node)
{
    (void)diag;
    (void)path;
    return node->kind == ASSAY_NODE_MAP ? &by_row : &assay_currency_grammar;
}

static const assay_grammar *choose_field(assay_diag *diag, assay_path *path, const assay_node *node)
{
    (void)diag;
    (void)path;
    return assay_node_get(node, "recipe")  ? &by_recipe
           : assay_node_get(node, "step")  ? &by_step
           : assay_node_get(node, "const") ? &constant
                                           : &simple;
}

static const assay_grammar *choose_step(assay_diag *diag, assay_path *path, const assay_node *node)
{
    (void)diag;
    (void)path;
    return assay_node_get(node, "via") ? &via_step : &date_step;
}

/* clang-format off */
static const assay_grammar
    key_entry    = {RECORD("a key's entry", CHAIN_KEYS)},
    key          = {MAP(name, key_entry)},
    mapped       = {CHOICE(choose_field, "recipe")},
    mapped_all   = {MAP(member, mapped)},
    mapping      = {RECORD("a mapping", NEEDS("mapping_version", version), NEEDS("source", name),
                           NEEDS("target", name), NEEDS("key", key), TAKES("fields", mapped_all),
                           TAKES("unmapped", assay_paths_grammar), TAKES("freshness", any))},

    flatten_step = {CHOICE(choose_step, "via")},
    flatten      = {LIST(flatten_step)},
    aggregate    = {WORDS("sum", "count", "avg", "min", "max")},
    mart_assert  = {RECORD("an assert", NEEDS("name", assay_rule_name_grammar), NEEDS("measure", name),
                           NEEDS("agg", aggregate), NEEDS("on_fail", flag_or_fail), TAKES("min", bound),
                           TAKES("max", bound), TAKES("by", names)), .check = assay_check_mart_assert},
    mart_asserts = {LIST(mart_assert)},
    mart         = {RECORD("a mart", NEEDS("grain", name), NEEDS("base", name), TAKES("flatten", flatten),
                           TAKES("measures", names), TAKES("partition_by", assay_partitions_grammar),
                           TAKES("materialization", materialization), TAKES("cost_hint", positive),
                           TAKES("assert", mart_asserts), TAKES("reading", current), TAKES("owner", any),
                           TAKES("grants", any), TAKES("requires_evidence", any))},
    marts        = {MAP(assay_relation_grammar, mart)},
    rollup       = {RECORD("a rollup", NEEDS("of", name), NEEDS("keep", some_names), NEEDS("measures", some_names),
                           TAKES("partition_by", assay_partitions_grammar),
                           TAKES("materialization", materialization), TAKES("grants", any)),
                    .check = assay_check_rollup},
    rollups      = {MAP(assay_relation_grammar, rollup)},
    mart_set     = {RECORD("a file of marts", NEEDS("marts_version", version), NEEDS("marts", marts),
                           TAKES("rollups", rollups))};

const assay_document_kind assay_document_kinds[ASSAY_DOCUMENT_KIND_COUNT] = {
    {"catalog_version", &catalog},  {"spec_version", &entity_model}, {"metrics_version", &metric_set},
    {"marts_version", &mart_set},   {"mapping_version", &mapping},   {"steps_version", &any},
    {"exposures_version", &any},    {"exports_version", &any},       {"imports_version", &any},
    {"retrieval_version", &any},
};
/* clang-format on */

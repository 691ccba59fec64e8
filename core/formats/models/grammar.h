/* What the grammars of a project's documents share. */
#ifndef ASSAY_MODELS_GRAMMAR_H
#define ASSAY_MODELS_GRAMMAR_H

#include "core/formats/models/model.h"

/* clang-format off */
#define NEEDS(name, grammar) {name, &(grammar), true}
#define TAKES(name, grammar) {name, &(grammar), false}
#define KEYS(...)            .keys = (const assay_grammar_key[]){__VA_ARGS__, {NULL, NULL, false}}
#define RECORD(what, ...)    ASSAY_GRAMMAR_RECORD, what, KEYS(__VA_ARGS__)
#define WORDS(...)           ASSAY_GRAMMAR_WORD, .words = (const char *const[]){__VA_ARGS__, NULL}
#define CHOICE(choose_, key) .choose = (choose_), .words = (const char *const[]){key, NULL}
#define LIST(item_)          ASSAY_GRAMMAR_LIST, .item = &(item_)
#define MAP(key_, item_)     ASSAY_GRAMMAR_MAP, .key = &(key_), .item = &(item_)
#define STRING(what, test_)  ASSAY_GRAMMAR_STRING, what, .test = (test_)
#define SCALAR(what, test_)  ASSAY_GRAMMAR_ANY, what, .test = (test_)
/* clang-format on */

/* spellings.c */
extern const assay_grammar assay_any_grammar, assay_text_grammar, assay_name_grammar,
    assay_names_grammar, assay_boolean_grammar, assay_version_grammar, assay_member_grammar,
    assay_relation_grammar, assay_rule_name_grammar, assay_type_grammar, assay_path_grammar,
    assay_paths_grammar, assay_duration_grammar, assay_partitions_grammar, assay_bound_grammar,
    assay_scalar_grammar, assay_literal_grammar, assay_currency_grammar, assay_tolerance_grammar,
    assay_code_points_grammar, assay_pattern_grammar, assay_step_grammar, assay_filter_grammar;

/* Reports at a record that a check across its keys has failed. */
void assay_refuse_record(assay_diag *diag, assay_path *path, const assay_node *record,
                         const char *message);

/* At least one of `min` and `max`, and those in order. */
void assay_check_bounds(assay_diag *diag, assay_path *path, const assay_node *record);

/* The same, and no column twice under `by`. */
void assay_check_mart_assert(assay_diag *diag, assay_path *path, const assay_node *record);

/* No name twice in a list. */
void assay_check_rollup(assay_diag *diag, assay_path *path, const assay_node *record);

#endif

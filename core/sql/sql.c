/* Lowers a plan node by node, and writes its query or a probe of it. */
#include "core/sql/lower.h"

#include "core/base/utf8.h"

#include <strings.h>

enum {
    POSTGRES_NAME_BYTES = 63,
    POSTGRES_COLUMNS = 1664,
    TRINO_PUSHED_FILTERS = 6,
    TRINO_STAGES = 100,    /* At about 120 its stack overflows. */
    MAX_NAMED_STEPS = 100, /* Past so many, a column that is used once is written where it is. */
};

/* Whether some engine's name for a type means just what the logical type does. */
static bool is_plain(const char *native, assay_kind kind)
{
    static const struct {
        assay_kind kind;
        const char *name; /* Or its start, if it ends in a parenthesis. */
    } plain[] = {
        {ASSAY_INT16, "smallint"},
        {ASSAY_INT32, "integer"},
        {ASSAY_INT64, "bigint"},
        {ASSAY_DECIMAL, "numeric"},
        {ASSAY_DECIMAL, "numeric("},
        {ASSAY_DECIMAL, "decimal("},
        {ASSAY_STRING, "text"},
        {ASSAY_STRING, "varchar"},
        {ASSAY_STRING, "character varying"},
        {ASSAY_STRING, "character varying("},
        {ASSAY_TIME, "time"},
        {ASSAY_TIME, "time(6)"},
        {ASSAY_TIME, "time without time zone"},
        {ASSAY_TIMESTAMP, "timestamp"},
        {ASSAY_TIMESTAMP, "timestamp(6)"},
        {ASSAY_TIMESTAMP, "timestamp without time zone"},
        {ASSAY_TIMESTAMPTZ, "timestamp with time zone"},
        {ASSAY_TIMESTAMPTZ, "timestamp(6) with time zone"},
        {ASSAY_JSON, "json"},
        {ASSAY_JSON, "jsonb"},
        {ASSAY_BYTES, "blob"},
        {ASSAY_BYTES, "bytea"},
        {ASSAY_BYTES, "varbinary"},
    };
    bool has_variants = false;
    for (size_t i = 0; native && i < ASSAY_COUNT_OF(plain); i++) {
        if (plain[i].kind != kind)
            continue;
        size_t length = strlen(plain[i].name);
        if (strncasecmp(native, plain[i].name, length + (plain[i].name[length - 1] != '(')) == 0)
            return true;
        has_variants = true;
    }
    return !has_variants;
}

assay_term *assay_lower_scanned(assay_sql *sql, const assay_column *column, assay_type type)
{
    sql->name = column->name;
    assay_term *term = assay_term_new(sql, assay_sql_name(sql->arena, column->name), NULL, 0);
    term->kind = ASSAY_TERM_SCANNED;
    term->is_constant = false;
    /* PostgreSQL's json is carried as it is, but meets other values as jsonb. */
    term->is_loose = sql->dialect == ASSAY_POSTGRES && column->native_type &&
                     strcmp(column->native_type, "json") == 0;
    bool is_cast = column->is_domain || !is_plain(column->native_type, type.kind);
    if (!is_cast || type.kind == ASSAY_ARRAY ||
        (assay_type_is_unbounded(type) && sql->dialect != ASSAY_POSTGRES))
        return term;
    term = assay_term_cast(sql, term, type);
    term->kind = ASSAY_TERM_COLUMN;
    return term;
}

static assay_term *as_column(assay_term *term)
{
    if (term->kind == ASSAY_TERM_COMPOUND || term->kind == ASSAY_TERM_SHORT)
        term->kind = ASSAY_TERM_COLUMN;
    return term;
}

static void lower_project(assay_sql *sql, const assay_plan_node *node)
{
    const assay_expr *written = NULL; /* A node's columns often share a condition. */
    assay_term *condition = NULL;
    ASSAY_EACH (column, node->columns) {
        sql->allows_null = column->allows_null;
        if (column->condition != written) {
            written = column->condition;
            sql->name = ASSAY_STR("");
            condition = written ? assay_lower(sql, written) : NULL;
        }
        sql->name = column->name;
        assay_term *old =
            column->otherwise ? sql->columns[column->otherwise->id - sql->first_id] : NULL;
        assay_term *term = condition
                               ? assay_lower_where(sql, condition, column->value, column->type, old)
                               : assay_lower(sql, column->value);
        assay_term *exact = assay_widen(sql, term, column->type, column->type);
        sql->columns[column->id - sql->first_id] = as_column(exact);
    }
}

/* Engines merge filters and reorder them, so one that can fail repeats the earlier ones' test.
 * Trino takes exponential time to push many filters down through steps. It leaves one alone that
 * uses a column twice. */
static assay_term *lower_filter(assay_sql *sql, const assay_plan_node *node, assay_term *kept,
                                size_t number)
{
    sql->name = ASSAY_STR("");
    sql->allows_null = false;
    assay_term *own = assay_lower(sql, node->condition);
    bool is_held = sql->dialect == ASSAY_TRINO && number > TRINO_PUSHED_FILTERS &&
                   (own->is_tainted || node->input->kind == ASSAY_PLAN_PROJECT);
    bool is_ordered = kept && (own->is_tainted || is_held);
    const char *ordered = is_held ? "CASE WHEN $1 THEN $2 ELSE $1 END" : "CASE WHEN $1 THEN $2 END";
    assay_term *test = is_ordered ? ASSAY_TERM(sql, ordered, kept, own) : own;
    kept = kept && !is_ordered ? ASSAY_TERM(sql, "($1 AND $2)", kept, own) : test;
    sql->filter = ASSAY_TERM(sql, "$1", test);
    sql->filter->kind = ASSAY_TERM_FILTER;
    return kept;
}

static void lower_nodes(assay_sql *sql)
{
    ASSAY_VEC(const assay_plan_node *) nodes = {0};
    const assay_plan_node *scan = sql->output->node;
    size_t column_count = 0, filter_count = 0;
    for (; scan->input; scan = scan->input) {
        ASSAY_PUSH(sql->arena, nodes, scan);
        column_count += scan->columns.count;
    }
    sql->is_long = nodes.count > MAX_NAMED_STEPS;
    sql->first_id = scan->first_id;
    sql->columns = ASSAY_NEW_ARRAY(sql->arena, assay_term *, scan->columns.count + column_count);
    ASSAY_EACH (column, scan->columns)
        sql->columns[column->id - sql->first_id] =
            assay_lower_scanned(sql, column->source, column->type);

    for (assay_term *kept = NULL; nodes.count;) {
        const assay_plan_node *node = nodes.items[--nodes.count];
        if (node->kind == ASSAY_PLAN_FILTER)
            kept = lower_filter(sql, node, kept, ++filter_count);
        else
            lower_project(sql, node);
    }
}

/* Reports at the expression that made a column, or else at the whole. */
static void check_name(assay_sql *sql, const assay_plan_column *column, assay_map *seen)
{
    assay_arena *arena = sql->arena;
    assay_expr whole = {.path = sql->output->path, .span = sql->output->span};
    assay_str name = column->name;
    const assay_plan_column *twin =
        sql->dialect == ASSAY_POSTGRES
            ? NULL
            : assay_map_put(arena, seen, assay_name_fold(arena, name), (void *)column);
    sql->expr = column->value ? column->value : twin && twin->value ? twin->value : &whole;
    if (twin)
        assay_sql_refuse(sql, "tell the columns %s and %s apart", assay_quote(arena, twin->name),
                         assay_quote(arena, name))
            ->fix = "Give one a name that differs in more than letter case.";
    else if (memchr(name.ptr, '\0', name.len))
        assay_sql_refuse(sql, "name a column %s", assay_quote(arena, name));
    else if (sql->dialect == ASSAY_POSTGRES && name.len > POSTGRES_NAME_BYTES)
        assay_sql_refuse(sql, "name a column %s, which is more than %d bytes",
                         assay_quote(arena, name), POSTGRES_NAME_BYTES);
    sql->expr = NULL;
}

static void check_names(assay_sql *sql)
{
    const assay_output *output = sql->output;
    const assay_plan_node *scan = output->node;
    size_t count = output->columns.count, issues_before = sql->diag->issues.count;
    assay_map seen = {0};
    if (count == 0 || (sql->dialect == ASSAY_POSTGRES && count > POSTGRES_COLUMNS))
        assay_report_at(sql->diag, ASSAY_UNSUPPORTED_BY_TARGET, output->path, output->span,
                        "%s cannot give %zu columns", assay_dialect_titles[sql->dialect], count);
    assay_map_reserve(sql->arena, &seen, sql->dialect == ASSAY_POSTGRES ? 0 : count);
    ASSAY_EACH (column, output->columns)
        check_name(sql, *column, &seen);

    while (scan->input)
        scan = scan->input;
    bool has_capitals = false;
    ASSAY_EACH (column, scan->columns)
        has_capitals |=
            assay_name_fold(sql->arena, column->source->name).ptr != column->source->name.ptr;
    seen = (assay_map){0};
    for (size_t i = 0;
         has_capitals && i < scan->columns.count && sql->diag->issues.count == issues_before; i++) {
        assay_plan_column *as_read = ASSAY_NEW(sql->arena, assay_plan_column);
        as_read->name = scan->columns.items[i].source->name;
        check_name(sql, as_read, &seen);
    }
}

static void check_length(assay_sql *sql)
{
    const assay_output *output = sql->output;
    if (sql->dialect != ASSAY_TRINO || sql->terms.count <= TRINO_STAGES)
        return;
    uint32_t count =
        assay_layout_count_stages(sql, sql->results, output->columns.count, sql->last_filter);
    if (count > TRINO_STAGES)
        assay_report_at(sql->diag, ASSAY_UNSUPPORTED_BY_TARGET, output->path, output->span,
                        "Trino cannot plan %u stages that each need the one before", count)
            ->fix = assay_format(sql->arena, "Split the definition, so that a part has at most %d.",
                                 TRINO_STAGES);
}

assay_sql *assay_sql_lower(assay_diag *diag, const assay_sql_target *target,
                           const assay_output *output)
{
    assay_sql *sql = ASSAY_NEW(diag->arena, assay_sql);
    size_t issues_before = diag->issues.count;
    *sql = (assay_sql){diag->arena, diag, target, target->dialect, .output = output};
    lower_nodes(sql);
    check_names(sql);
    sql->results = ASSAY_NEW_ARRAY(sql->arena, assay_term *, output->columns.count);
    for (size_t i = 0; i < output->columns.count; i++) {
        const assay_plan_column *column = output->columns.items[i];
        assay_term *term = sql->columns[column->id - sql->first_id];
        sql->name = column->name;
        sql->results[i] = target->as_text ? assay_show(sql, term, column->type) : term;
    }
    sql->last_filter = sql->filter;
    check_length(sql);
    return diag->issues.count == issues_before ? sql : NULL;
}

const char *assay_sql_text(assay_sql *sql)
{
    size_t count = sql->output->columns.count;
    assay_str *names = ASSAY_NEW_ARRAY(sql->arena, assay_str, count);
    for (size_t i = 0; i < count; i++)
        names[i] = sql->output->columns.items[i]->name;
    return assay_layout_write(sql, sql->results, names, count, sql->last_filter);
}

/* What the query does not use cannot have made it fail. */
static void drop_unused_sites(assay_sql *sql)
{
    size_t count = 0;
    assay_sql_text(sql);
    ASSAY_EACH (site, sql->sites)
        if (site->term->at.uses)
            sql->sites.items[count++] = *site;
    sql->sites.count = count;
}

bool assay_sql_next_probe(assay_sql *sql, size_t *cursor, assay_sql_probe *out)
{
    if (*cursor == 0)
        drop_unused_sites(sql);
    if (*cursor == sql->sites.count)
        return false;
    assay_site site = sql->sites.items[(*cursor)++];
    sql->name = ASSAY_STR("found");
    sql->filter = site.term->filter;
    sql->guard = site.term->guard;
    assay_term *found = site.loss
                            ? ASSAY_TERM(sql, "CASE WHEN $1 THEN $2 END", site.lost, site.example)
                            : assay_show(sql, site.term, site.type);
    assay_term *guard = sql->guard;
    sql->guard = NULL;
    if (guard)
        found = ASSAY_TERM(sql, "CASE WHEN $1 THEN $2 END", guard, found);
    const char *rows = assay_layout_write(sql, &found, &ASSAY_STR("found"), 1, sql->filter);
    *out = (assay_sql_probe){
        site.expr, site.column,
        assay_format(sql->arena, "SELECT count(\"found\"), min(\"found\"%s) FROM (\n%s\n) AS probe",
                     sql->dialect == ASSAY_TRINO ? "" : " COLLATE \"C\"", rows),
        site.loss};
    return true;
}

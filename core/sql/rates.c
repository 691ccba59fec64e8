/* Conversion: a join to the table of rates.
 *
 * Each rate's interval is first cut off where the next one starts, so that a row joins at most one
 * and can never be doubled. What was cut off is remembered, and a row that falls in it fails. For
 * DuckDB and PostgreSQL each interval is also listed under every week that it touches, which gives
 * them an equality to hash on. */
#include "core/sql/lower.h"

#define RATES "\"exchange rates\""
#define WEEKS "\"exchange rates by week\""

/* A float has no exact product, so a rate that is one is read as this. */
static const assay_type float_rate = {ASSAY_DECIMAL, 28, 16};

/* NULL if the table is unknown. */
static const assay_column *column_for(const assay_sql *sql, assay_rate_role role)
{
    const assay_schema *schema = sql->target->rates.schema;
    for (size_t i = 0; schema && i < schema->count; i++)
        if (assay_str_equal(schema->items[i].name, sql->target->rate_columns->columns[role]))
            return &schema->items[i];
    return NULL;
}

static assay_type rate_type(const assay_sql *sql)
{
    const assay_column *column = column_for(sql, ASSAY_RATE_VALUE);
    if (!column)
        return assay_type_decimal(1, 0);
    if (assay_kinds_have(ASSAY_INTEGERS, column->type.kind))
        return assay_type_of_digits(assay_digits_of(column->type));
    return column->type.kind == ASSAY_DECIMAL ? column->type : float_rate;
}

static void write_role(assay_sql *sql, assay_buf *out, const char *before, assay_rate_role role)
{
    const assay_column *column = column_for(sql, role);
    assay_kind kind = column->type.kind;
    assay_term *term = assay_lower_scanned(sql, column, column->type);
    if (role == ASSAY_RATE_VALUE)
        term = assay_kinds_have(ASSAY_FLOATS, kind)
                   ? assay_float_to_decimal(sql, term, float_rate)
                   : assay_widen(sql, term, column->type, rate_type(sql));
    else if (role < ASSAY_RATE_VALUE)
        term = assay_term_bytewise(sql, term);
    else if (kind != ASSAY_STRING)
        term = assay_wall_of(sql, term, kind);
    else /* As is a file's column with no value in it. */
        term = ASSAY_TERM(
            sql, "CASE WHEN $1 IS NOT NULL THEN coalesce($2, $3) END", term,
            assay_read_timestamp(sql, term),
            assay_term_raise(sql, assay_type_of(ASSAY_TIMESTAMP),
                             "the table of rates has a date that is not ISO 8601: ", term));
    assay_buf_add_text(out, before);
    assay_term_write(out, term);
}

void assay_rates_write(assay_sql *sql, assay_buf *out)
{
    assay_buf_add_text(out, RATES " AS (\n"
                                  "  SELECT *,\n"
                                  "    lead(\"rate since\") OVER pair AS \"rate replaced\",\n"
                                  "    max(\"rate until\") OVER (pair ROWS BETWEEN UNBOUNDED "
                                  "PRECEDING AND 1 PRECEDING) AS \"rate overlaps until\"\n"
                                  "  FROM (\n"
                                  "    SELECT");
    write_role(sql, out, "\n      ", ASSAY_RATE_FROM);
    write_role(sql, out, " AS \"rate from\",\n      ", ASSAY_RATE_TO);
    write_role(sql, out, " AS \"rate to\",\n      ", ASSAY_RATE_VALUE);
    write_role(sql, out, " AS \"rate value\",\n      ", ASSAY_RATE_VALID_FROM);
    write_role(sql, out, " AS \"rate since\",\n      coalesce(", ASSAY_RATE_VALID_TO);
    assay_buf_printf(
        out,
        ", TIMESTAMP '9999-12-31 23:59:59.999999') AS \"rate until\"\n    FROM %s\n  ) AS rates\n"
        "  WHERE \"rate since\" < \"rate until\" AND \"rate to\" IN (",
        assay_sql_table_name(sql->arena, &sql->target->rates));
    ASSAY_EACH (code, sql->rate_targets)
        assay_buf_printf(out, "%s%s", code == sql->rate_targets.items ? "" : ", ", *code);
    assay_buf_add_text(out, ")\n  WINDOW pair AS (PARTITION BY \"rate from\", \"rate to\" ORDER BY "
                            "\"rate since\", \"rate until\")\n),\n");
    if (sql->dialect == ASSAY_TRINO)
        return;
    bool is_duckdb = sql->dialect == ASSAY_DUCKDB;
    assay_buf_printf(
        out,
        WEEKS " AS (\n"
              "  SELECT *, %sgenerate_series(\n"
              "    date_trunc('week', greatest(\"rate since\", TIMESTAMP '0001-01-01')),\n"
              "    greatest(coalesce(\"rate replaced\", (SELECT max(\"rate since\") FROM " RATES
              ")), TIMESTAMP '0001-01-01'),\n"
              "    INTERVAL '7 day')%s AS \"rate week\"\n"
              "  FROM " RATES "\n),\n",
        is_duckdb ? "unnest(" : "", is_duckdb ? ")" : "");
}

/* After the last rate starts, every date is looked up under that rate's week. */
static assay_term *look_up(assay_sql *sql, assay_term *from, assay_term *to, assay_term *anchor)
{
    size_t n = ++sql->lookup_count;
    assay_term *week = ASSAY_TERM(
        sql, "least(date_trunc('week', $1), (SELECT max(\"rate week\") FROM " WEEKS "))", anchor);
    const char *value = assay_format(sql->arena,
                                     "CASE WHEN $3 < r%zu.\"rate overlaps until\" THEN $5 WHEN $3 "
                                     "< r%zu.\"rate until\" THEN r%zu.\"rate value\" END",
                                     n, n, n);
    assay_term *rate =
        ASSAY_TERM(sql, value, from, to, anchor, week,
                   assay_term_raise(sql, rate_type(sql),
                                    "the table of rates has intervals that overlap for ", from));
    bool has_weeks = sql->dialect != ASSAY_TRINO;
    rate->join = assay_format(
        sql->arena,
        "LEFT JOIN %s AS r%zu ON r%zu.\"rate from\" = $1 AND r%zu.\"rate to\" = $2%s\n"
        "    AND r%zu.\"rate since\" <= $3 AND ($3 < r%zu.\"rate replaced\" OR r%zu.\"rate "
        "replaced\" IS NULL)",
        has_weeks ? WEEKS : RATES, n, n, n,
        has_weeks ? assay_format(sql->arena, " AND r%zu.\"rate week\" = $4", n) : "", n, n, n);
    rate->is_constant = false;
    return assay_term_fallible(sql, rate, rate_type(sql));
}

static void check_digits(assay_sql *sql, assay_type amount, assay_type rate)
{
    if (sql->dialect != ASSAY_POSTGRES &&
        (assay_type_is_unbounded(rate) || amount.scale + rate.scale > ASSAY_MAX_PRECISION))
        assay_sql_refuse(sql, "multiply exactly by a rate that is %s",
                         assay_type_describe(sql->arena, rate))
            ->fix = "Give the table of rates a decimal column with fewer places.";
}

assay_term *assay_lower_convert(assay_sql *sql, const assay_expr *call)
{
    const assay_expr *args = call->args.items;
    assay_term *amount = assay_lower_as(sql, args, call->type), *from = assay_lower(sql, args + 1);
    assay_term *to = assay_lower(sql, args + 2), *anchor = assay_lower(sql, args + 3);
    if (!assay_map_put(sql->arena, &sql->rate_target_set, args[2].token->text, to))
        ASSAY_PUSH(sql->arena, sql->rate_targets, to->text);
    check_digits(sql, call->type, rate_type(sql));

    assay_term *rate =
        look_up(sql, assay_expr_is_literal(args + 1) ? from : assay_term_bytewise(sql, from), to,
                assay_wall_of(sql, anchor, args[3].type.kind));
    assay_term *product = assay_multiply(sql, amount, assay_digits_of(call->type), rate,
                                         assay_digits_of(rate_type(sql)));
    assay_term *value =
        assay_term_fallible(sql, assay_term_cast(sql, product, call->type), call->type);
    assay_term *example =
        ASSAY_TERM(sql, "(coalesce($1, 'null') || ' on ' || coalesce($2, 'null'))", from,
                   assay_show(sql, anchor, args[3].type));
    const char *loss =
        assay_format(sql->arena, "has no rate to %.*s", ASSAY_STR_ARG(args[2].token->text));
    return assay_check_loss(sql, value, call->type, amount, example, loss, false);
}

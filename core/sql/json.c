/* Parts of JSON, and its text. */
#include "core/sql/lower.h"

/* DuckDB rounds a number to a double as it parses, and writes NaN bare. So a document that may hold
 * either has its numbers turned into marked strings for the while. The 0 after it ends the last
 * match, or the search would start again inside a string. The mark is a noncharacter. */
static assay_term *extract_in_duckdb(assay_sql *sql, assay_term *json, assay_str path)
{
    const char *in_list =
        assay_format(sql->arena, "$[0]%.*s", ASSAY_STR_ARG(assay_str_from(path, 1)));
    assay_term *marked =
        ASSAY_TERM(sql,
                   "regexp_replace('[' || CAST($1 AS JSON) || ',0]', "
                   "'((?:\"(?:[^\"\\\\]|\\\\.)*\"|[^\"0-9NI-])*)([0-9NI-][^,\\]}\\s]*)', "
                   "'\\1\"' || chr(64976) || '\\2\"', 'g')",
                   json);
    assay_term *exact = ASSAY_TERM(
        sql,
        "CAST(replace(regexp_replace(json_extract($1, $2), '\"\\x{FDD0}(-?[0-9][^\"]*)\"', '\\1', "
        "'g'), '\"' || chr(64976), '\"') AS JSON)",
        marked, assay_term_string(sql, assay_str_of(in_list)));
    return ASSAY_TERM(sql,
                      "CASE WHEN regexp_matches($1, '[0-9.]{16}|NaN|Infinity') THEN $3 "
                      "ELSE json_extract($1, $2) END",
                      json, assay_term_string(sql, path), exact);
}

assay_term *assay_show_json(assay_sql *sql, assay_term *json)
{
    if (sql->dialect == ASSAY_DUCKDB)
        return ASSAY_TERM(sql, "CAST($1 AS VARCHAR)", extract_in_duckdb(sql, json, ASSAY_STR("$")));
    return ASSAY_TERM(sql,
                      sql->dialect == ASSAY_POSTGRES
                          ? "regexp_replace(CAST(CAST($1 AS JSONB) AS TEXT), "
                            "E'(\"(?:[^\"\\\\\\\\]|\\\\\\\\.)*\")| ', E'\\\\1', 'g')"
                          : "json_format($1)",
                      json);
}

/* In PostgreSQL a bare name may be a keyword, an index has no leading zero, and only a strict path
 * keeps from unwrapping lists. */
static assay_str strict_path(assay_arena *arena, assay_str path)
{
    assay_buf out = {.arena = arena};
    assay_buf_add_text(&out, "strict $");
    for (assay_str rest = assay_str_from(path, 1); rest.len;) {
        if (assay_str_take(&rest, '[')) {
            assay_str index = assay_str_take_digits(&rest);
            while (index.len > 1 && index.ptr[0] == '0')
                index = assay_str_from(index, 1);
            assay_buf_printf(&out, "[%.*s]", ASSAY_STR_ARG(index));
            assay_str_take(&rest, ']');
            continue;
        }
        size_t end = 1;
        while (end < rest.len && rest.ptr[end] != '.' && rest.ptr[end] != '[')
            end++;
        assay_buf_printf(&out, ".\"%.*s\"", (int)end - 1, rest.ptr + 1);
        rest = assay_str_from(rest, end);
    }
    return assay_buf_str(&out);
}

/* Trino's json_extract takes an index for a name, and a name of digits for an index. */
static bool has_numeral_step(assay_str path)
{
    for (size_t i = 1; i < path.len; i++)
        if ((path.ptr[i - 1] == '.' || path.ptr[i - 1] == '[') && assay_ascii_is_digit(path.ptr[i]))
            return true;
    return false;
}

static assay_term *extract(assay_sql *sql, assay_term *json, assay_str path)
{
    if (sql->dialect == ASSAY_DUCKDB)
        return ASSAY_TERM(sql, "nullif($1, 'null')", extract_in_duckdb(sql, json, path));
    bool is_strict = sql->dialect == ASSAY_POSTGRES || has_numeral_step(path);
    const char *template =
        sql->dialect == ASSAY_POSTGRES
            ? "nullif(jsonb_path_query_first(CAST($1 AS JSONB), $2, '{}', TRUE), 'null')"
        : is_strict ? "nullif(json_parse(json_query(json_format($1), $2)), JSON 'null')"
                    : "nullif(json_extract($1, $2), JSON 'null')";
    assay_term *where = assay_term_string(sql, is_strict ? strict_path(sql->arena, path) : path);
    where->kind = ASSAY_TERM_LITERAL; /* Trino takes nothing else. */
    return ASSAY_TERM(sql, template, json, where);
}

#define DIGITS_OF(text) "regexp_replace(replace(" text ", '.', ''), '^-?0*|0*(?:[eE].*)?\\z')"
#define WRITTEN_DIGITS DIGITS_OF("t[2]")
#define KEPT_DIGITS DIGITS_OF("CAST(CAST(t[2] AS DOUBLE) AS VARCHAR)")

/* Trino's JSON holds a fraction as a double. One that this would change is replaced by the mark,
 * and stops the query if it is in the part that is wanted. */
static assay_term *extract_text_in_trino(assay_sql *sql, assay_term *text, assay_str path)
{
    assay_term *json = ASSAY_TERM(
        sql,
        "json_parse(regexp_replace($1, "
        "'(\"(?:[^\"\\\\]++|\\\\.)*+\")|(?<![0-9])(-?[0-9]++[.][0-9]++(?:[eE][+-]?[0-9]++)?)', "
        "t -> IF(length(" WRITTEN_DIGITS ") > 15 AND " WRITTEN_DIGITS " <> " KEPT_DIGITS
        ", '\"' || chr(64976) || '\"', coalesce(t[1], t[2]))))",
        text);
    return ASSAY_TERM(
        sql, "transform(ARRAY[$1], j -> IF(strpos(json_format(j), chr(64976)) > 0, $2, j))[1]",
        extract(sql, json, path),
        assay_term_raise(sql, assay_type_of(ASSAY_JSON), "Trino would round a number in this JSON",
                         NULL));
}

assay_term *assay_lower_json_path(assay_sql *sql, const assay_expr *call)
{
    const assay_expr *args = call->args.items;
    if (args->type.kind != ASSAY_STRING)
        return extract(sql, assay_lower(sql, args), args[1].token->text);
    assay_term *text = assay_lower_as(sql, args, args->type);
    assay_term *part = sql->dialect == ASSAY_TRINO
                           ? extract_text_in_trino(sql, text, args[1].token->text)
                           : extract(sql, assay_term_opaque(sql, text), args[1].token->text);
    return assay_term_fallible(sql, part, call->type);
}

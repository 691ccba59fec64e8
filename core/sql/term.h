/* SQL expressions, as a graph of templates.
 *
 * A term may be used any number of times, by any number of others. The layout computes one that is
 * used twice only once, as a column of an earlier stage, so the text grows no faster than the plan.
 */
#ifndef ASSAY_TERM_H
#define ASSAY_TERM_H

#include "core/base/buf.h"
#include "core/sql/sql.h"

typedef struct assay_term {
    /* $1 stands for the first argument. An operator's template is wholly in parentheses, which are
     * left out where nothing needs them; no other starts with one, but for a subquery. */
    const char *text;
    struct assay_term **args; /* If there are none, the text is written as it is. */
    size_t arg_count;
    const char *join; /* A template for a clause that the text depends on. May be NULL. */

    enum {
        ASSAY_TERM_COMPOUND,
        ASSAY_TERM_LITERAL, /* Short, so it is repeated. */
        ASSAY_TERM_SCANNED,
        ASSAY_TERM_SHORT,  /* A cast or collation of a column, which is repeated too. */
        ASSAY_TERM_COLUMN, /* A compound that the definition has a name for. */
        ASSAY_TERM_FILTER,
    } kind;
    assay_str name;      /* Of the column that it is, or is a part of. */
    uint32_t case_depth; /* How many CASEs it is deep, through columns too. */
    bool is_loose;       /* Its value is right, but the engine may give it another type. */
    bool is_constant;    /* An engine might work it out while it plans. */
    bool can_fail;       /* By itself, or through a part that is not a column. */
    bool is_tainted;     /* The same, through columns too. */

    struct assay_term *guard;  /* True in the rows where it is wanted. NULL for all. */
    struct assay_term *filter; /* The last before it, or NULL. */
    struct assay_term *zulu;   /* Of a parsed wall clock: whether its text ended in Z. */

    /* For the layout. */
    struct {
        uint32_t uses, depth, stage, last_stage, weight;
        bool is_output, is_hoisted;
        const char *alias;
    } at;
} assay_term;

/* An expression that can make a run fail. */
typedef struct {
    const assay_expr *expr;
    assay_str column;
    assay_term *term;
    assay_type type;
    const char *loss;           /* As in a probe. */
    assay_term *lost, *example; /* With a loss: whether a row has one, and its value as text. */
} assay_site;

struct assay_sql {
    assay_arena *arena;
    assay_diag *diag;
    const assay_sql_target *target;
    assay_dialect dialect;
    const assay_output *output;

    ASSAY_VEC(assay_term *) terms; /* Each after those that it uses. */
    ASSAY_VEC(assay_site) sites;
    assay_term **columns; /* By id, from that of the scan's first. */
    uint32_t first_id;
    assay_term **results, *last_filter;
    bool is_long; /* It has more steps than an engine would take stages. */

    /* For conversions. */
    ASSAY_VEC(const char *) rate_targets;
    assay_map rate_target_set;
    size_t lookup_count;
    const char *rate_mark; /* Starts the names that they bring in, to tell those from the user's. */

    /* Where lowering has got to. */
    const assay_expr *expr;
    assay_str name;
    bool allows_null;
    assay_term *guard, *filter;
    const assay_expr *arguments; /* Of the catalog's function whose body it is in, */
    assay_term **values;         /* and their terms. */
};

/* One text for each dialect. */
#define ASSAY_BY(sql, duckdb, postgres, trino)       \
    ((sql)->dialect == ASSAY_DUCKDB     ? (duckdb)   \
     : (sql)->dialect == ASSAY_POSTGRES ? (postgres) \
                                        : (trino))

#define ASSAY_TERM(sql, text, ...)                           \
    assay_term_new(sql, text, (assay_term *[]){__VA_ARGS__}, \
                   sizeof((assay_term *[]){__VA_ARGS__}) / sizeof(assay_term *))

/* Copies `args`, but borrows `text`. */
assay_term *assay_term_new(assay_sql *sql, const char *text, assay_term *const *args, size_t count);

/* `args` between separators, as in "coalesce(", ", " and ")". */
assay_term *assay_term_list(assay_sql *sql, const char *opening, const char *separator,
                            const char *closing, assay_term *const *args, size_t count);

/* A constant that is already SQL. */
assay_term *assay_term_raw(assay_sql *sql, const char *text);
assay_term *assay_term_integer(assay_sql *sql, int64_t value);
assay_term *assay_term_string(assay_sql *sql, assay_str text);

assay_term *assay_term_cast(assay_sql *sql, assay_term *term, assay_type type);

static inline bool assay_term_is_cast(const assay_term *term)
{
    return strncmp(term->text, "CAST(", strlen("CAST(")) == 0;
}

/* The term, with exactly this type in the engine too. */
assay_term *assay_term_exact(assay_sql *sql, assay_term *term, assay_type type);

static inline assay_term *assay_term_loose(assay_term *term)
{
    term->is_loose = true;
    return term;
}

/* A string under the collation of bytes, whatever that of its column or database. */
assay_term *assay_term_bytewise(assay_sql *sql, assay_term *text);

/* A string that meets another. DuckDB refuses two collations even where one is named. */
assay_term *assay_term_uncollated(assay_sql *sql, assay_term *text);

/* Stops the query when it is reached. `type` is not string, and `detail` is a string or NULL. */
assay_term *assay_term_raise(assay_sql *sql, assay_type type, const char *message,
                             assay_term *detail);

/* Notes that a new term, of the expression in hand, can fail. */
assay_term *assay_term_fallible(assay_sql *sql, assay_term *term, assay_type type);

/* Reports that the dialect cannot do the expression in hand. */
assay_issue *assay_sql_refuse(assay_sql *sql, const char *format, ...) ASSAY_PRINTF(2, 3);

/* The query that gives these terms under these names, in the rows that `filter` leaves. */
const char *assay_layout_write(assay_sql *sql, assay_term *const *results, const assay_str *names,
                               size_t count, assay_term *filter);

uint32_t assay_layout_count_stages(assay_sql *sql, assay_term *const *results, size_t count,
                                   assay_term *filter);

/* Appends a term, as it stands once the layout has named its parts. */
void assay_term_write(assay_buf *out, const assay_term *term);

/* The name in lower case, by which DuckDB and Trino tell columns apart. */
assay_str assay_name_fold(assay_arena *arena, assay_str name);

#endif

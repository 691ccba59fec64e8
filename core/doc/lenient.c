/* Makes what it can of half-written YAML or JSON. Indentation decides: a bracket that is never
 * closed ends with its block, a quote with its line, and whatever fits nowhere is passed over. */
#include "core/doc/read.h"

#include "core/base/utf8.h"
#include "core/doc/builder.h"
#include "core/doc/scalar.h"

typedef struct {
    assay_builder builder;
    assay_str text;
    uint32_t at, line_start;
    uint32_t last_end; /* Of the last token. */
} reader;

static char peek(const reader *r, uint32_t ahead)
{
    return (char)(r->at + ahead < r->text.len ? r->text.ptr[r->at + ahead] : '\n');
}

static bool is_among(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool is_done(const reader *r)
{
    return r->at >= r->text.len;
}

static int column(const reader *r)
{
    return (int)(r->at - r->line_start);
}

static bool starts_line(const reader *r)
{
    return r->last_end <= r->line_start;
}

static void take(reader *r)
{
    r->last_end = ++r->at;
}

static void skip_line(reader *r)
{
    while (!is_among(peek(r, 0), "\r\n"))
        r->at++;
}

static void skip_blanks(reader *r)
{
    while (!is_done(r)) {
        char c = peek(r, 0);
        if (c == '#' || (column(r) == 0 && c == '-' && peek(r, 1) == '-' && peek(r, 2) == '-'))
            skip_line(r);
        else if (is_among(c, "\r\n"))
            r->line_start = ++r->at;
        else if (assay_ascii_is_space(c))
            r->at++;
        else
            return;
    }
}

/* Whether the next token is outside a block of this indentation. */
static bool leaves(reader *r, int indent)
{
    skip_blanks(r);
    return is_done(r) || (starts_line(r) && column(r) <= indent);
}

/* Whether the block has another line, once what is left of this one is passed over. */
static bool goes_on(reader *r, int indent)
{
    while (!leaves(r, indent))
        skip_line(r);
    return !is_done(r) && column(r) == indent;
}

static bool is_dash(const reader *r)
{
    return peek(r, 0) == '-' && assay_ascii_is_space(peek(r, 1));
}

static bool take_colon(reader *r)
{
    while (peek(r, 0) == ' ')
        r->at++;
    if (peek(r, 0) != ':')
        return false;
    take(r);
    return true;
}

/* Past a limit, the rest is left unread. */
static void go_on_if(reader *r, bool is_within_limits)
{
    if (!is_within_limits)
        r->at = (uint32_t)r->text.len;
}

static void add(reader *r, assay_node node)
{
    if (node.is_plain && !assay_builder_expects_key(&r->builder)) {
        assay_span span = node.span;
        node = assay_scalar_resolve(r->builder.diag->arena, node.text);
        node.span = span;
    }
    go_on_if(r, assay_builder_add(&r->builder, &node));
}

static void add_null(reader *r)
{
    add(r, (assay_node){ASSAY_NODE_NULL, .span = {r->last_end, r->last_end}});
}

static void open_at(reader *r, assay_node_kind kind, uint32_t start)
{
    go_on_if(r, assay_builder_open(&r->builder, kind, start));
}

/* Escapes stay as they are written. */
static assay_node quoted(reader *r)
{
    char quote = peek(r, 0);
    uint32_t start = r->at++;
    for (char c; !is_among(c = peek(r, 0), "\r\n"); r->at++) {
        if (c == '\'' ? quote == c && peek(r, 1) == c
                      : c == '\\' && quote == '"' && is_among(peek(r, 1), "\\\""))
            r->at++;
        else if (c == quote)
            break;
    }
    assay_str text = {r->text.ptr + start + 1, r->at - start - 1};
    r->last_end = r->at += peek(r, 0) == quote;
    return (assay_node){ASSAY_NODE_STRING, .span = {start, r->at}, .text = text};
}

/* `stops` are the signs that end it. */
static assay_node scalar(reader *r, const char *stops)
{
    if (is_among(peek(r, 0), "\"'"))
        return quoted(r);
    uint32_t start = r->at, end = start;
    for (char c; !is_among(c = peek(r, 0), "\r\n") && !is_among(c, stops); r->at++) {
        if ((c == ':' && (assay_ascii_is_space(peek(r, 1)) || is_among(peek(r, 1), stops))) ||
            (c == '#' && end < r->at))
            break;
        end = assay_ascii_is_space(c) ? end : r->at + 1;
    }
    r->last_end = end;
    return (assay_node){ASSAY_NODE_STRING, .is_plain = true, .span = {start, end},
                        .text = {r->text.ptr + start, end - start}};
}

static void skip_anchor(reader *r)
{
    if (peek(r, 0) == '&')
        while (!assay_ascii_is_space(peek(r, 0)))
            take(r);
}

#define FLOW_SIGNS ",[]{}"

static void flow(reader *r, int indent);

static void flow_value(reader *r, int indent)
{
    if (!leaves(r, indent))
        skip_anchor(r);
    if (leaves(r, indent) || is_among(peek(r, 0), ",]}"))
        add_null(r);
    else if (is_among(peek(r, 0), "[{"))
        flow(r, indent);
    else
        add(r, scalar(r, FLOW_SIGNS));
}

static void flow(reader *r, int indent)
{
    bool is_map = peek(r, 0) == '{';
    open_at(r, is_map ? ASSAY_NODE_MAP : ASSAY_NODE_LIST, r->at);
    take(r);
    while (!leaves(r, indent) && !is_among(peek(r, 0), "]}")) {
        if (is_among(peek(r, 0), ",:")) {
            take(r);
            continue;
        }
        if (is_map)
            add(r, scalar(r, FLOW_SIGNS));
        if (!is_map || take_colon(r) || is_among(peek(r, 0), "[{"))
            flow_value(r, indent);
        else
            add_null(r);
    }
    if (peek(r, 0) == (is_map ? '}' : ']'))
        take(r);
    assay_builder_close(&r->builder, r->last_end);
}

static void block_value(reader *r, int indent, bool follows_key);

static void block_list(reader *r)
{
    int indent = column(r);
    open_at(r, ASSAY_NODE_LIST, r->at);
    do {
        take(r);
        block_value(r, indent, false);
    } while (goes_on(r, indent) && is_dash(r));
    assay_builder_close(&r->builder, r->last_end);
}

static void block_map(reader *r)
{
    int indent = column(r);
    open_at(r, ASSAY_NODE_MAP, r->at);
    do {
        add(r, scalar(r, ""));
        if (take_colon(r))
            block_value(r, indent, true);
        else
            add_null(r);
    } while (goes_on(r, indent) && !is_dash(r));
    assay_builder_close(&r->builder, r->last_end);
}

/* The text keeps its line breaks and indentation. */
static void block_scalar(reader *r, int indent)
{
    uint32_t start = r->at;
    do {
        skip_line(r);
        r->last_end = r->at;
    } while (!leaves(r, indent));
    add(r, (assay_node){ASSAY_NODE_STRING, .span = {start, r->last_end},
                        .text = {r->text.ptr + start + 1, r->last_end - start - 1}});
}

/* A lone word is a key too, if the next line is its sibling. */
static bool starts_map(reader probe)
{
    int indent = column(&probe);
    scalar(&probe, "");
    return take_colon(&probe) || (goes_on(&probe, indent) && !is_dash(&probe));
}

static void block_value(reader *r, int indent, bool follows_key)
{
    if (!leaves(r, indent))
        skip_anchor(r);
    if (leaves(r, indent) && !(follows_key && column(r) == indent && is_dash(r)))
        add_null(r);
    else if (is_dash(r))
        block_list(r);
    else if (is_among(peek(r, 0), "[{"))
        flow(r, indent);
    else if (is_among(peek(r, 0), "|>"))
        block_scalar(r, indent);
    else if ((starts_line(r) || !follows_key) && starts_map(*r))
        block_map(r);
    else
        add(r, scalar(r, ""));
}

const assay_node *assay_read_leniently(assay_arena *arena, assay_str text, uint32_t origin)
{
    if (!assay_utf8_is_valid(text))
        return NULL;
    assay_diag diag = {.arena = arena, .origin = origin};
    uint32_t start = (uint32_t)assay_utf8_bom_length(text);
    reader r = {{.diag = &diag}, text, start, start, start};
    block_value(&r, -1, false);
    return diag.issues.count ? NULL : assay_builder_root(&r.builder);
}

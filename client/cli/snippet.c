/* Chooses what to show of a line, and lines the underline up with it. */
#include "client/cli/snippet.h"

#include "core/base/utf8.h"

enum {
    WHOLE_LINE_BYTES = 160, /* A longer line is shown through a window. */
    WINDOW_BYTES = 100,
    LEAD_BYTES = 40, /* Of the window, before the span. */
    MAX_CONTINUATION_BYTES = 3,
};

static const char ellipsis[] = "...";

typedef struct {
    size_t start, end;
    bool is_cut_before, is_cut_after;
} window;

static bool is_line_break(char c)
{
    return c == '\n' || c == '\r';
}

/* The start of the character that holds byte `at`, or `floor` if that is later. */
static size_t character_start(assay_str text, size_t at, size_t floor)
{
    for (int i = 0; i < MAX_CONTINUATION_BYTES; i++)
        if (at > floor && at < text.len && assay_utf8_is_continuation(text.ptr[at]))
            at--;
    return at;
}

static window window_around(assay_str text, size_t at)
{
    size_t first = ASSAY_MIN(assay_utf8_bom_length(text), at), start = at, end = at;
    while (start > first && at - start <= WHOLE_LINE_BYTES && !is_line_break(text.ptr[start - 1]))
        start--;
    while (end < text.len && end - at <= WHOLE_LINE_BYTES && !is_line_break(text.ptr[end]))
        end++;

    window w = {.start = start, .end = end};
    if (end - start > WHOLE_LINE_BYTES) {
        w.start = character_start(text, at - ASSAY_MIN(at - start, LEAD_BYTES), start);
        w.end = character_start(text, ASSAY_MIN(end, w.start + WINDOW_BYTES), at);
        w.is_cut_before = w.start > start;
        w.is_cut_after = w.end < end;
    }
    return w;
}

static assay_str between(assay_str text, size_t start, size_t end)
{
    return (assay_str){text.ptr + start, end - start};
}

static void repeat(char c, size_t count)
{
    while (count--)
        putchar_unlocked(c);
}

void assay_snippet_print(assay_str text, assay_underline underline, int digits)
{
    size_t start = ASSAY_MIN(underline.start, text.len);
    window w = window_around(text, start);
    size_t end = ASSAY_MIN(ASSAY_MAX(underline.end, start), w.end);
    const char *lead = w.is_cut_before ? ellipsis : "";

    assay_terminal_style(ASSAY_BLUE);
    printf(" %*d | ", digits, underline.line);
    assay_terminal_style(ASSAY_PLAIN);
    fputs(lead, stdout);
    assay_terminal_print(stdout, between(text, w.start, w.end));
    puts(w.is_cut_after ? ellipsis : "");

    assay_terminal_style(ASSAY_BLUE);
    printf(" %*s | ", digits, "");
    repeat(' ', strlen(lead) + assay_terminal_width(between(text, w.start, start)));
    assay_terminal_style(underline.style);
    size_t width = assay_terminal_width(between(text, start, end));
    repeat(underline.symbol, ASSAY_MAX(width, 1));
    assay_terminal_style(ASSAY_PLAIN);
    putchar('\n');
}

/* What reaches the terminal, and how wide it is there. */
#include "client/cli/terminal.h"

#include "core/base/utf8.h"

#include <stdlib.h>
#include <unistd.h>
#include <utf8proc.h>

typedef struct {
    assay_str bytes;
    size_t width;
} glyph;

bool assay_terminal_is_unsafe(int32_t code_point)
{
    utf8proc_category_t category = utf8proc_category(code_point);
    return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
           category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP ||
           code_point == 0xfffe || code_point == 0xffff; /* XML cannot hold these two. */
}

static glyph next_glyph(assay_str *text)
{
    const char *start = text->ptr;
    int32_t code_point = assay_utf8_next(text);
    if (code_point == '\t')
        return (glyph){ASSAY_STR("    "), 4};
    if (code_point < 0 || assay_terminal_is_unsafe(code_point))
        return (glyph){ASSAY_STR("\xef\xbf\xbd"), 1};
    return (glyph){{start, (size_t)(text->ptr - start)}, (size_t)utf8proc_charwidth(code_point)};
}

/* Printable ASCII, which is most text, and needs no look-up. */
static assay_str take_plain(assay_str *text)
{
    assay_str plain = {text->ptr, 0};
    while (plain.len < text->len && plain.ptr[plain.len] >= ' ' && plain.ptr[plain.len] <= '~')
        plain.len++;
    *text = assay_str_from(*text, plain.len);
    return plain;
}

void assay_terminal_print(FILE *stream, assay_str text)
{
    while (text.len) {
        assay_str bytes = take_plain(&text);
        if (bytes.len == 0)
            bytes = next_glyph(&text).bytes;
        fwrite_unlocked(bytes.ptr, 1, bytes.len, stream);
    }
}

size_t assay_terminal_width(assay_str text)
{
    size_t width = 0;
    while (text.len) {
        size_t plain = take_plain(&text).len;
        width += plain ? plain : next_glyph(&text).width;
    }
    return width;
}

void assay_terminal_pad(const char *text, size_t width)
{
    assay_terminal_print(stdout, assay_str_of(text));
    for (size_t filled = assay_terminal_width(assay_str_of(text)); filled < width; filled++)
        putchar(' ');
}

static bool wants_colour(void)
{
    return isatty(STDOUT_FILENO) && assay_str_of(getenv("NO_COLOR")).len == 0 &&
           !assay_str_is(assay_str_of(getenv("TERM")), "dumb");
}

void assay_terminal_style(assay_style style)
{
    static const char *const codes[] = {
        [ASSAY_PLAIN] = "0",    [ASSAY_BOLD] = "0;1",  [ASSAY_RED] = "1;31",
        [ASSAY_GREEN] = "1;32", [ASSAY_BLUE] = "1;34",
    };
    static bool is_decided, has_colour;
    if (!is_decided) {
        has_colour = wants_colour();
        is_decided = true;
    }
    if (has_colour)
        printf("\033[%sm", codes[style]);
}

/* A window that slides over a file, and grows to hold its longest line. */
#include "server/sources/files/lines.h"

#include "core/base/utf8.h"

#include <errno.h>
#include <unistd.h>

enum {
    MIN_READ_BYTES = 64 << 10
};

static bool slide(assay_lines *lines)
{
    assay_scan *scan = lines->scan;
    assay_buf *window = &lines->window;
    if (atomic_load(scan->stop))
        return assay_fail(&scan->error, ASSAY_E_CANCELED, "the read was stopped");

    window->count -= lines->next;
    if (window->count)
        memmove(window->items, window->items + lines->next, window->count);
    lines->next = 0;
    ASSAY_RESERVE(scan->arena, *window, MIN_READ_BYTES);
    ssize_t got = pread(scan->fd, window->items + window->count,
                        window->capacity - window->count - 1, (off_t)lines->offset);
    if (got < 0)
        return assay_fail(&scan->error, ASSAY_E_UNAVAILABLE, "%s cannot be read: %s",
                          scan->resource->label, strerror(errno));
    lines->offset += (size_t)got;
    lines->is_at_end = got == 0;
    window->count += (size_t)got;
    window->items[window->count] = '\0';
    return true;
}

bool assay_lines_next(assay_lines *lines)
{
    assay_scan *scan = lines->scan;
    if (lines->offset == 0 && !slide(lines))
        return false;

    assay_str line;
    size_t left;
    for (;;) {
        line.ptr = lines->window.items + lines->next;
        line.len = strcspn(line.ptr, "\r\n");
        left = lines->window.count - lines->next;
        if (line.len > ASSAY_MAX_ROW_BYTES)
            return assay_scan_refuse(scan, lines->number + 1, "the line is longer than %d MiB",
                                     ASSAY_MAX_ROW_BYTES >> 20);
        if (line.len + 1 < left || lines->is_at_end) /* Two bytes tell CR from CRLF. */
            break;
        if (!slide(lines))
            return false;
    }
    if (left == 0)
        return false;

    lines->number++;
    const char *end = line.ptr + line.len;
    if (!assay_utf8_is_valid(line))
        return assay_scan_refuse(scan, lines->number, "the text is not UTF-8; save it as UTF-8");
    if (line.len < left && *end == '\0')
        return assay_scan_refuse(scan, lines->number,
                                 "there is a NUL byte, so this is not UTF-8 text");
    bool is_crlf = end[0] == '\r' && end[1] == '\n';
    lines->end = is_crlf ? "\r\n" : end[0] == '\r' ? "\r" : "\n";
    lines->next += line.len + (line.len < left) + is_crlf;
    lines->text = assay_str_from(line, lines->number == 1 ? assay_utf8_bom_length(line) : 0);
    return true;
}

void assay_lines_rewind(assay_lines *lines)
{
    *lines = (assay_lines){.scan = lines->scan, .window = lines->window};
    lines->window.count = 0;
}

/* Counting lines and columns from the nearest milestone. */
#include "core/diag/position.h"

#include "core/base/utf8.h"

enum {
    MILESTONE_BYTES = 64
};

static assay_position advance(assay_str text, assay_position at, size_t from, size_t to)
{
    for (size_t i = ASSAY_MAX(from, assay_utf8_bom_length(text)); i < to; i++) {
        char c = text.ptr[i];
        if (c == '\n' || (c == '\r' && (i + 1 == text.len || text.ptr[i + 1] != '\n'))) {
            at = (assay_position){at.line + 1, 1, 1};
        } else if (!assay_utf8_is_continuation(c)) {
            at.column++;
            at.utf16_column += (unsigned char)c >= 0xf0 ? 2 : 1;
        }
    }
    return at;
}

assay_position assay_locate(assay_locator *locator, uint32_t offset)
{
    size_t end = ASSAY_MIN(offset, locator->text.len), nearest = end / MILESTONE_BYTES;
    for (size_t i = locator->milestones.count; i <= nearest; i++) {
        assay_position at = {1, 1, 1};
        if (i > 0)
            at = advance(locator->text, locator->milestones.items[i - 1], (i - 1) * MILESTONE_BYTES,
                         i * MILESTONE_BYTES);
        ASSAY_PUSH(locator->arena, locator->milestones, at);
    }
    return advance(locator->text, locator->milestones.items[nearest], nearest * MILESTONE_BYTES,
                   end);
}

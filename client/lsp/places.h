/* The protocol's names for files, and for places in them. */
#ifndef ASSAY_LSP_PLACES_H
#define ASSAY_LSP_PLACES_H

#include "client/lsp/json.h"

/* NULL unless it is the URI of a file on this machine. */
char *assay_uri_path(assay_arena *arena, assay_str uri);

/* That of another file in the same folder, or of an absolute path. */
char *assay_uri_beside(assay_arena *arena, const char *uri, const char *name);
char *assay_uri_of(assay_arena *arena, const char *path);

/* The offset of a line and a character in UTF-16 units. One past the end of either is at that end.
 */
uint32_t assay_offset_of(assay_str text, const assay_node *position);
assay_span assay_span_of(assay_str text, const assay_node *range);

static inline assay_span assay_span_offsets(const Assay__V1__Span *span)
{
    return (assay_span){(uint32_t)span->start->offset, (uint32_t)span->end->offset};
}

#endif

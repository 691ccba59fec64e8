/* Reading and writing the JSON of messages. */
#ifndef ASSAY_LSP_JSON_H
#define ASSAY_LSP_JSON_H

#include "client/lib/client.h"
#include "core/base/buf.h"
#include "core/doc/trail.h"

/* Changes the bytes. NULL if they are not JSON, or are past the limits of any document. */
const assay_node *assay_lsp_parse(assay_arena *arena, assay_str body);

/* Each takes keys joined by dots, and accepts a `node` of NULL. A value that is absent or of
 * another kind gives NULL, a string without a `ptr`, false or -1. */
const assay_node *assay_lsp_get(const assay_node *node, const char *path);
assay_str assay_lsp_string(const assay_node *node, const char *path);
bool assay_lsp_is_true(const assay_node *node, const char *path);
int assay_lsp_count(const assay_node *node, const char *path);

/* Appends JSON that is written with ' for ", after a comma if it needs one. The format takes %s for
 * a C string, %d for an int, %b for a bool and %r for a span of the API, which becomes a range. */
void assay_lsp_put(assay_buf *out, const char *format, ...);

#endif

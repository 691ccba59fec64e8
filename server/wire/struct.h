/* google.protobuf.Struct to and from a document tree. Call under a try of the arena. */
#ifndef ASSAY_STRUCT_H
#define ASSAY_STRUCT_H

#include "core/base/buf.h"
#include "core/doc/node.h"
#include "server/base/error.h"

#include <google/protobuf/struct.pb-c.h>

/* Borrows from the message. NULL if it is malformed or past a limit. */
const assay_node *assay_struct_read(assay_arena *arena, const Assay__Wire__Struct *message,
                                    assay_error *error);

/* Appends the fields of the Struct that stands for a map. */
void assay_struct_write(assay_buf *out, const assay_node *map);

#endif

/* Protobuf's JSON mapping, as a translation to and from the binary form. So there is one decoder
 * and one encoder of messages, whatever the caller speaks. Call under a try of the arena.
 *
 * It covers the field types that protos/ uses. */
#ifndef ASSAY_WIRE_JSON_H
#define ASSAY_WIRE_JSON_H

#include "core/base/arena.h"
#include "server/base/error.h"

#include <protobuf-c/protobuf-c.h>

/* Any bytes. Unknown fields are ignored, as they are in binary. */
bool assay_json_to_binary(assay_arena *arena, const ProtobufCMessageDescriptor *type,
                          assay_str json, assay_str *out, assay_error *error);

/* Only what assay_message_encode wrote. */
assay_str assay_json_from_binary(assay_arena *arena, const ProtobufCMessageDescriptor *type,
                                 assay_str bytes);

/* The body of a Connect error. */
assay_str assay_json_from_error(assay_arena *arena, const assay_error *error);

enum {
    ASSAY_MAX_FIELD_NAME_BYTES = 64
};

/* The lowerCamelCase of a field's name, written to `room`. */
static inline assay_str assay_json_name(const ProtobufCFieldDescriptor *field,
                                        char room[static ASSAY_MAX_FIELD_NAME_BYTES])
{
    size_t length = 0;
    for (const char *c = field->name; *c && length < ASSAY_MAX_FIELD_NAME_BYTES; c++)
        room[length++] = (char)(*c == '_' ? *++c - 'a' + 'A' : *c);
    return (assay_str){room, length};
}

#endif

/* Messages to and from their binary form. Call under a try of the arena. */
#ifndef ASSAY_MESSAGE_H
#define ASSAY_MESSAGE_H

#include "core/base/arena.h"
#include "server/base/error.h"

#include <protobuf-c/protobuf-c.h>

/* Any bytes. NULL on failure. Its strings are UTF-8, and whole. */
ProtobufCMessage *assay_message_decode(assay_arena *arena, const ProtobufCMessageDescriptor *type,
                                       assay_str bytes, assay_error *error);

assay_str assay_message_encode(assay_arena *arena, const ProtobufCMessage *message);

/* A message with no field set. */
void *assay_message_new(assay_arena *arena, const ProtobufCMessageDescriptor *type);

/* The value for a repeated field: `count` messages like that. */
void *assay_message_list(assay_arena *arena, const ProtobufCMessageDescriptor *type, size_t count);

/* Sets the string `*field` of a message to a text that may hold NUL, as a C string cannot. */
void assay_message_set_text(assay_arena *arena, ProtobufCMessage *message, char **field,
                            assay_str text);

/* For a string field, which protobuf-c types as mutable but only reads. Accepts NULL. */
static inline char *assay_message_string(const char *text)
{
    return (char *)(text ? text : protobuf_c_empty_string);
}

#endif

/* protobuf-c, with an arena for its memory and a check on what it is given. */
#include "server/wire/message.h"

#include "core/base/utf8.h"
#include "server/wire/field.h"

static bool is_sound(const ProtobufCMessageDescriptor *type, assay_str bytes, assay_error *error);

static bool refuse(assay_error *error, const ProtobufCMessageDescriptor *type,
                   const ProtobufCFieldDescriptor *field, const char *problem)
{
    return assay_fail(error, ASSAY_E_INVALID_ARGUMENT, "malformed protobuf: %s.%s %s",
                      type->short_name, field->name, problem);
}

static bool is_sound_value(const ProtobufCMessageDescriptor *type,
                           const ProtobufCFieldDescriptor *field, const assay_wire_field *value,
                           assay_error *error)
{
    bool has_length = field->type >= PROTOBUF_C_TYPE_STRING;
    if (has_length != (value->type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED))
        return refuse(error, type, field, "has the wrong wire type");
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        return is_sound(field->descriptor, value->bytes, error);
    if (field->type != PROTOBUF_C_TYPE_STRING)
        return true;
    if (!assay_utf8_is_valid(value->bytes))
        return refuse(error, type, field, "is not UTF-8");
    return !memchr(value->bytes.ptr, '\0', value->bytes.len) ||
           assay_fail(error, ASSAY_E_INVALID_ARGUMENT, "%s.%s holds a NUL character",
                      type->short_name, field->name);
}

/* protobuf-c accepts bad UTF-8, cuts a string at NUL, and takes quadratic time to merge a message
 * that is given again and again. No type here contains itself, so the recursion is shallow. */
static bool is_sound(const ProtobufCMessageDescriptor *type, assay_str bytes, assay_error *error)
{
    uint64_t seen = 0;
    for (assay_wire_field value; assay_wire_next(&bytes, &value);) {
        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field(type, value.number);
        if (!field)
            continue;
        uint64_t bit = 1ULL << (field - type->fields);
        if (field->type == PROTOBUF_C_TYPE_MESSAGE && field->label != PROTOBUF_C_LABEL_REPEATED &&
            (seen & bit))
            return refuse(error, type, field, "is given twice");
        seen |= bit;
        if (!is_sound_value(type, field, &value, error))
            return false;
    }
    return bytes.len == 0 ||
           assay_fail(error, ASSAY_E_INVALID_ARGUMENT,
                      "malformed protobuf: a field of %s is cut short or has no valid tag",
                      type->short_name);
}

static void *allocate(void *arena, size_t size)
{
    return assay_alloc(arena, size);
}

static void keep(void *arena, void *memory)
{
    (void)arena;
    (void)memory;
}

ProtobufCMessage *assay_message_decode(assay_arena *arena, const ProtobufCMessageDescriptor *type,
                                       assay_str bytes, assay_error *error)
{
    if (!is_sound(type, bytes, error))
        return NULL;
    ProtobufCAllocator allocator = {allocate, keep, arena};
    ProtobufCMessage *message =
        protobuf_c_message_unpack(type, &allocator, bytes.len, (const uint8_t *)bytes.ptr);
    if (!message)
        assay_fail(error, ASSAY_E_INVALID_ARGUMENT, "malformed protobuf: this is no %s",
                   type->short_name);
    return message;
}

void *assay_message_new(assay_arena *arena, const ProtobufCMessageDescriptor *type)
{
    void *message = assay_alloc(arena, type->sizeof_message);
    type->message_init(message);
    return message;
}

void *assay_message_list(assay_arena *arena, const ProtobufCMessageDescriptor *type, size_t count)
{
    void **list = ASSAY_NEW_ARRAY(arena, void *, count);
    for (size_t i = 0; i < count; i++)
        list[i] = assay_message_new(arena, type);
    return list;
}

void assay_message_set_text(assay_arena *arena, ProtobufCMessage *message, char **field,
                            assay_str text)
{
    if (!memchr(text.ptr, '\0', text.len)) {
        *field = assay_message_string(assay_copy(arena, text).ptr);
        return;
    }
    /* An "unknown" field is written as it is, and under any number. */
    const ProtobufCFieldDescriptor *known = message->descriptor->fields;
    while ((char *)message + known->offset != (char *)field)
        known++;
    assay_buf value = {.arena = arena};
    assay_wire_add_varint(&value, text.len);
    assay_buf_add(&value, text);
    ASSAY_VEC(ProtobufCMessageUnknownField)
    raw = {message->unknown_fields, message->n_unknown_fields, message->n_unknown_fields};
    ASSAY_PUSH(arena, raw,
               (ProtobufCMessageUnknownField){known->id, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED,
                                              value.count, (uint8_t *)value.items});
    message->unknown_fields = raw.items;
    message->n_unknown_fields++;
}

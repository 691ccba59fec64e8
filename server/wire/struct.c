/* Struct, Value and ListValue, by their field numbers. */
#include "server/wire/struct.h"

#include "core/base/utf8.h"
#include "core/doc/builder.h"
#include "server/wire/field.h"

#include <endian.h>

enum {
    ITEM = 1, /* An entry of a Struct, or a value of a ListValue. */
    ENTRY_KEY = 1,
    ENTRY_VALUE,
    VALUE_NULL = 1,
    VALUE_NUMBER,
    VALUE_STRING,
    VALUE_BOOL,
    VALUE_STRUCT,
    VALUE_LIST,
};

typedef struct {
    assay_builder builder;
    const char *problem; /* Unless it is a limit, which the builder reports. */
} reader;

static bool read_value(reader *r, assay_str bytes);

static bool refuse(reader *r, const char *problem)
{
    r->problem = problem;
    return false;
}

static bool is_consumed(reader *r, assay_str rest)
{
    return rest.len == 0 || refuse(r, "a field is cut short or has no valid tag");
}

static bool has_type(reader *r, const assay_wire_field *field, ProtobufCWireType type)
{
    return field->type == type || refuse(r, "a field has the wrong wire type");
}

static bool has_length(reader *r, const assay_wire_field *field)
{
    return has_type(r, field, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
}

static bool read_string(reader *r, assay_str text)
{
    if (!assay_utf8_is_valid(text))
        return refuse(r, "a string is not UTF-8");
    return assay_builder_add(&r->builder, &(assay_node){ASSAY_NODE_STRING, .text = text});
}

static bool read_entry(reader *r, assay_str bytes)
{
    assay_str key = ASSAY_STR(""), value = ASSAY_STR("");
    for (assay_wire_field field; assay_wire_next(&bytes, &field);) {
        if (field.number > ENTRY_VALUE)
            continue;
        if (!has_length(r, &field))
            return false;
        *(field.number == ENTRY_KEY ? &key : &value) = field.bytes;
    }
    return is_consumed(r, bytes) && read_string(r, key) && read_value(r, value);
}

static bool read_items(reader *r, assay_node_kind kind, assay_str bytes)
{
    if (!assay_builder_open(&r->builder, kind, 0))
        return false;
    for (assay_wire_field field; assay_wire_next(&bytes, &field);)
        if (field.number == ITEM &&
            !(has_length(r, &field) &&
              (kind == ASSAY_NODE_MAP ? read_entry(r, field.bytes) : read_value(r, field.bytes))))
            return false;
    assay_builder_close(&r->builder, 0);
    return is_consumed(r, bytes);
}

static bool read_double(reader *r, assay_str bytes)
{
    assay_node node = {.kind = ASSAY_NODE_DOUBLE};
    uint64_t bits;
    memcpy(&bits, bytes.ptr, sizeof bits);
    bits = le64toh(bits);
    memcpy(&node.value, &bits, sizeof bits);
    return assay_builder_add(&r->builder, &node);
}

/* A Value is a oneof, so its last field counts. One with none is null. */
static bool read_value(reader *r, assay_str bytes)
{
    assay_wire_field last = {.number = VALUE_NULL};
    for (assay_wire_field field; assay_wire_next(&bytes, &field);)
        if (field.number <= VALUE_LIST)
            last = field;
    if (!is_consumed(r, bytes))
        return false;

    switch (last.number) {
    case VALUE_NUMBER:
        return has_type(r, &last, PROTOBUF_C_WIRE_TYPE_64BIT) && read_double(r, last.bytes);
    case VALUE_STRING:
        return has_length(r, &last) && read_string(r, last.bytes);
    case VALUE_BOOL:
        return has_type(r, &last, PROTOBUF_C_WIRE_TYPE_VARINT) &&
               assay_builder_add(&r->builder,
                                 &(assay_node){ASSAY_NODE_BOOL, .is_true = last.value != 0});
    case VALUE_STRUCT:
        return has_length(r, &last) && read_items(r, ASSAY_NODE_MAP, last.bytes);
    case VALUE_LIST:
        return has_length(r, &last) && read_items(r, ASSAY_NODE_LIST, last.bytes);
    default:
        return assay_builder_add(&r->builder, &(assay_node){.kind = ASSAY_NODE_NULL});
    }
}

const assay_node *assay_struct_read(assay_arena *arena, const Assay__Wire__Struct *message,
                                    assay_error *error)
{
    assay_diag diag = {.arena = arena};
    reader r = {.builder.diag = &diag};
    bool ok = assay_builder_open(&r.builder, ASSAY_NODE_MAP, 0);
    for (size_t i = 0; ok && i < message->n_fields; i++)
        ok = read_entry(&r, (assay_str){(char *)message->fields[i].data, message->fields[i].len});
    if (ok) {
        assay_builder_close(&r.builder, 0);
        return assay_builder_root(&r.builder);
    }
    if (r.problem)
        assay_fail(error, ASSAY_E_INVALID_ARGUMENT, "malformed protobuf: in a Struct, %s",
                   r.problem);
    else
        assay_fail(error, ASSAY_E_INVALID_ARGUMENT, "%s", diag.issues.items[0]->message);
    return NULL;
}

static void write_value(assay_buf *out, uint32_t number, const assay_node *node)
{
    size_t start = assay_wire_open(out, number), inner;
    switch (node->kind) {
    case ASSAY_NODE_NULL:
        assay_wire_add_number(out, VALUE_NULL, 0);
        break;
    case ASSAY_NODE_BOOL:
        assay_wire_add_number(out, VALUE_BOOL, node->is_true);
        break;
    case ASSAY_NODE_NUMBER:
    case ASSAY_NODE_DOUBLE:
        assay_wire_add_double(out, VALUE_NUMBER, assay_node_to_double(out->arena, node));
        break;
    case ASSAY_NODE_STRING:
        assay_wire_add_bytes(out, VALUE_STRING, node->text);
        break;
    case ASSAY_NODE_LIST:
        inner = assay_wire_open(out, VALUE_LIST);
        ASSAY_EACH (item, node->list)
            write_value(out, ITEM, item);
        assay_wire_close(out, inner);
        break;
    case ASSAY_NODE_MAP:
        inner = assay_wire_open(out, VALUE_STRUCT);
        assay_struct_write(out, node);
        assay_wire_close(out, inner);
        break;
    }
    assay_wire_close(out, start);
}

void assay_struct_write(assay_buf *out, const assay_node *map)
{
    ASSAY_EACH (entry, map->map) {
        size_t start = assay_wire_open(out, ITEM);
        assay_wire_add_bytes(out, ENTRY_KEY, entry->key.text);
        write_value(out, ENTRY_VALUE, &entry->value);
        assay_wire_close(out, start);
    }
}

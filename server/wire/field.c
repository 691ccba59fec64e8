/* Writing fields. */
#include "server/wire/field.h"

#include <endian.h>

enum {
    /* A varint may be padded, so a length can be filled in later. This many hold 256 MiB. */
    LENGTH_BYTES = 4
};

void assay_wire_add_varint(assay_buf *buf, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        assay_buf_add_char(buf, (char)(value | 0x80));
    assay_buf_add_char(buf, (char)value);
}

static void add_tag(assay_buf *buf, uint32_t number, ProtobufCWireType type)
{
    assay_wire_add_varint(buf, number << 3 | type);
}

void assay_wire_add_number(assay_buf *buf, uint32_t number, uint64_t value)
{
    add_tag(buf, number, PROTOBUF_C_WIRE_TYPE_VARINT);
    assay_wire_add_varint(buf, value);
}

void assay_wire_add_double(assay_buf *buf, uint32_t number, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = htole64(bits);
    add_tag(buf, number, PROTOBUF_C_WIRE_TYPE_64BIT);
    assay_buf_add(buf, (assay_str){(const char *)&bits, sizeof bits});
}

void assay_wire_add_bytes(assay_buf *buf, uint32_t number, assay_str bytes)
{
    add_tag(buf, number, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
    assay_wire_add_varint(buf, bytes.len);
    assay_buf_add(buf, bytes);
}

size_t assay_wire_open(assay_buf *buf, uint32_t number)
{
    add_tag(buf, number, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
    ASSAY_RESERVE(buf->arena, *buf, LENGTH_BYTES);
    return buf->count += LENGTH_BYTES;
}

void assay_wire_close(assay_buf *buf, size_t start)
{
    char *prefix = buf->items + start - LENGTH_BYTES;
    size_t length = buf->count - start;
    for (int i = 0; i < LENGTH_BYTES; i++, length >>= 7)
        prefix[i] = (char)(i + 1 < LENGTH_BYTES ? length | 0x80 : length);
}

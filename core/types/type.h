/* The sixteen logical types, and sets of them. */
#ifndef ASSAY_TYPE_H
#define ASSAY_TYPE_H

#include "core/base/arena.h"

#define ASSAY_KINDS(X)            \
    X(BOOL, "bool")               \
    X(INT16, "int16")             \
    X(INT32, "int32")             \
    X(INT64, "int64")             \
    X(FLOAT32, "float32")         \
    X(FLOAT64, "float64")         \
    X(DECIMAL, "decimal")         \
    X(STRING, "string")           \
    X(BYTES, "bytes")             \
    X(DATE, "date")               \
    X(TIME, "time")               \
    X(TIMESTAMP, "timestamp")     \
    X(TIMESTAMPTZ, "timestamptz") \
    X(JSON, "json")               \
    X(UUID, "uuid")               \
    X(ARRAY, "array")

typedef enum {
    ASSAY_NO_KIND,
#define X(id, name) ASSAY_##id,
    ASSAY_KINDS(X)
#undef X
    ASSAY_KIND_COUNT
} assay_kind;

enum {
    ASSAY_MAX_PRECISION = 38 /* The most digits that every engine holds. */
};

/* Precision and scale are 0 except in a decimal, where both being 0 means unbounded. */
typedef struct {
    assay_kind kind;
    uint8_t precision, scale;
} assay_type;

static inline assay_type assay_type_of(assay_kind kind)
{
    return (assay_type){.kind = kind};
}

/* Unbounded unless 0 <= scale <= precision <= 38. */
assay_type assay_type_decimal(int64_t precision, int64_t scale);

static inline bool assay_type_equal(assay_type a, assay_type b)
{
    return a.kind == b.kind && a.precision == b.precision && a.scale == b.scale;
}

/* As a message shows it: "int32", "decimal(12,2)". */
const char *assay_type_describe(assay_arena *arena, assay_type type);

/* As the wire spells them. */
extern const char *const assay_kind_names[ASSAY_KIND_COUNT];

static inline const char *assay_kind_name(assay_kind kind)
{
    return assay_kind_names[kind];
}

/* ASSAY_NO_KIND for an unknown name. */
assay_kind assay_kind_named(assay_str name);

typedef uint32_t assay_kinds;

#define ASSAY_ONLY(kind) (1U << (kind))

enum {
    ASSAY_INTEGERS = ASSAY_ONLY(ASSAY_INT16) | ASSAY_ONLY(ASSAY_INT32) | ASSAY_ONLY(ASSAY_INT64),
    ASSAY_FLOATS = ASSAY_ONLY(ASSAY_FLOAT32) | ASSAY_ONLY(ASSAY_FLOAT64),
    ASSAY_EXACT_NUMBERS = ASSAY_INTEGERS | ASSAY_ONLY(ASSAY_DECIMAL),
    ASSAY_NUMBERS = ASSAY_EXACT_NUMBERS | ASSAY_FLOATS,
    ASSAY_DATES =
        ASSAY_ONLY(ASSAY_DATE) | ASSAY_ONLY(ASSAY_TIMESTAMP) | ASSAY_ONLY(ASSAY_TIMESTAMPTZ),
};

static inline bool assay_kinds_have(assay_kinds kinds, assay_kind kind)
{
    return (kinds & ASSAY_ONLY(kind)) != 0;
}

#endif

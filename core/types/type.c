/* The names of types. */
#include "core/types/type.h"

const char *const assay_kind_names[ASSAY_KIND_COUNT] = {"",
#define X(id, name) name,
                                                        ASSAY_KINDS(X)
#undef X
};

assay_type assay_type_decimal(int64_t precision, int64_t scale)
{
    if (scale < 0 || scale > precision || precision > ASSAY_MAX_PRECISION)
        return assay_type_of(ASSAY_DECIMAL);
    return (assay_type){ASSAY_DECIMAL, (uint8_t)precision, (uint8_t)scale};
}

const char *assay_type_describe(assay_arena *arena, assay_type type)
{
    if (type.kind != ASSAY_DECIMAL)
        return assay_kind_name(type.kind);
    if (type.precision == 0)
        return "decimal of undeclared precision";
    return assay_format(arena, "decimal(%d,%d)", type.precision, type.scale);
}

assay_kind assay_kind_named(assay_str name)
{
    for (assay_kind kind = ASSAY_NO_KIND + 1; kind < ASSAY_KIND_COUNT; kind++)
        if (assay_str_is(name, assay_kind_names[kind]))
            return kind;
    return ASSAY_NO_KIND;
}

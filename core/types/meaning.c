/* The words of meaning. */
#include "core/types/meaning.h"

const assay_meaning assay_undeclared = {0};
const assay_meaning assay_literal_meaning = {.is_literal = true};
const assay_meaning assay_faulty_meaning = {.is_faulty = true};

const char *const assay_unit_names[ASSAY_UNIT_COUNT] = {"", "currency", "count"};
const char *const assay_basis_names[ASSAY_BASIS_COUNT] = {"", "net", "gross", "tax"};

bool assay_is_currency_code(assay_str text)
{
    size_t capitals = 0;
    while (capitals < text.len && text.ptr[capitals] >= 'A' && text.ptr[capitals] <= 'Z')
        capitals++;
    return text.len == 3 && capitals == 3;
}

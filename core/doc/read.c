/* What holds for any text, and the choice of its reader. */
#include "core/doc/read.h"

#include "core/base/limits.h"
#include "core/base/utf8.h"

static bool is_readable(assay_diag *diag, assay_str text)
{
    if (text.len > ASSAY_MAX_BYTES) {
        assay_report(diag, ASSAY_LIMIT_EXCEEDED, NULL, (assay_span){0},
                     "the text is larger than %d MiB", ASSAY_MAX_BYTES >> 20);
        return false;
    }
    uint32_t valid = (uint32_t)assay_utf8_valid_length(text);
    if (valid == text.len)
        return true;
    assay_report(diag, ASSAY_SPEC_PARSE_ERROR, NULL, (assay_span){valid, valid + 1},
                 "the text is not UTF-8: byte 0x%02X cannot stand here",
                 (unsigned char)text.ptr[valid])
        ->fix = "Save the file as UTF-8.";
    return false;
}

static bool is_named_json(assay_str name)
{
    assay_str suffix = ASSAY_STR(".json");
    return name.len >= suffix.len &&
           assay_str_equal_ignoring_case(assay_str_from(name, name.len - suffix.len), suffix);
}

static bool opens_with_brace(assay_str text)
{
    size_t i = assay_utf8_bom_length(text);
    while (i < text.len && assay_ascii_is_space(text.ptr[i]))
        i++;
    return i < text.len && text.ptr[i] == '{';
}

const assay_node *assay_read_text(assay_diag *diag, assay_str name, assay_str text)
{
    if (!is_readable(diag, text))
        return NULL;
    if (is_named_json(name))
        return assay_read_json(diag, text);

    /* libyaml reads most JSON, but not its escaped surrogate pairs or keys of any length. */
    assay_diag attempt = {.arena = diag->arena, .origin = diag->origin};
    const assay_node *json = opens_with_brace(text) ? assay_read_json(&attempt, text) : NULL;
    return json ? json : assay_read_yaml(diag, text);
}

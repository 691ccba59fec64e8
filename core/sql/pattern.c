/* Decides what an engine is given for a pattern. */
#include "core/sql/pattern.h"

assay_pattern assay_pattern_translate(assay_arena *arena, const assay_pattern_use *use)
{
    (void)arena;
    if (use->dialect != ASSAY_DUCKDB)
        return (assay_pattern){.problem = "patterns are not translated for this engine"};
    for (size_t i = 0; i < use->replacement.len; i++)
        if (use->replacement.ptr[i] == '$' || use->replacement.ptr[i] == '\\')
            return (assay_pattern){.problem = "only plain text is translated as a replacement"};
    return (assay_pattern){.pattern = use->pattern,
                           .replacement = use->replacement,
                           .group = use->group,
                           .may_be_empty = true};
}

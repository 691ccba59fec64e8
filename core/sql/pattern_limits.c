/* Refuses a pattern well before the size at which an engine fails to compile it, or takes seconds.
 */
#include "core/sql/pattern_stages.h"

enum {
    MAX_SETS = 10000,
    MAX_RANGES = 200000,
    /* PostgreSQL takes cubic time over a row of optional pieces, and exponential over its anchors.
     */
    MAX_SKIPS = 500,
    MAX_ANCHORS_IN_ROW = 6,
};

/* With counted repeats written out. Their counts multiply to at most 1000, so these cannot wrap. */
typedef struct {
    uint64_t sets, ranges;
    uint64_t skips, anchors; /* On a way through it that takes no character. */
} size;

static size measure(assay_translation *t, const assay_term *term)
{
    size total = {.sets = term->kind == ASSAY_TERM_SET,
                  .ranges = term->set.count,
                  .anchors = term->kind == ASSAY_TERM_ANCHOR};
    uint64_t copies = term->kind == ASSAY_TERM_REPEAT
                          ? (uint64_t)ASSAY_MAX(ASSAY_MAX(term->min, term->max), 1)
                          : 1;
    for (size_t i = 0; i < term->parts.count; i++) {
        size part = measure(t, term->parts.items[i]);
        total.sets += part.sets * copies;
        total.ranges += part.ranges * copies;
        if (term->kind == ASSAY_TERM_CHOICE) {
            total.skips = ASSAY_MAX(total.skips, part.skips);
            total.anchors = ASSAY_MAX(total.anchors, part.anchors);
        } else if (term->parts.items[i]->may_be_empty) {
            total.skips += part.skips * copies;
            total.anchors += part.anchors * copies;
        } else {
            total.skips = total.anchors = 0;
        }
        if (t->use->dialect == ASSAY_POSTGRES &&
            (total.skips > MAX_SKIPS || total.anchors > MAX_ANCHORS_IN_ROW))
            assay_pattern_refuse(t, "the pattern has too many anchors or optional parts in a row",
                                 NULL);
    }
    if (!term->may_be_empty || term->kind == ASSAY_TERM_NOT_BEFORE)
        total.skips = total.anchors = 0;
    else if (term->kind == ASSAY_TERM_REPEAT || term->kind == ASSAY_TERM_CHOICE)
        total.skips++;
    return total;
}

void assay_pattern_check_limits(assay_translation *t, const assay_term *root)
{
    if (t->problem || t->use->dialect == ASSAY_TRINO) /* It does not write repeats out. */
        return;
    size total = measure(t, root);
    if (total.sets > MAX_SETS || total.ranges > MAX_RANGES)
        assay_pattern_refuse_size(t);
}

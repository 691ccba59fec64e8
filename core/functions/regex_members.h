/* Which code points a literal or a class of a pattern stands for. */
#ifndef ASSAY_REGEX_MEMBERS_H
#define ASSAY_REGEX_MEMBERS_H

#include "core/functions/regex.h"
#include "core/functions/regex_set.h"

/* For the classes of one pattern. To begin, set `arena` and the others to zero. */
typedef struct {
    assay_arena *arena;
    size_t steps;
    bool gave_up; /* The classes took millions of steps, so the sets are incomplete. */
} assay_regex_resolver;

/* A tidy set, with other cases added where the node ignores case. */
assay_regex_set assay_regex_members(assay_regex_resolver *resolver, const assay_regex_node *node);

#endif

/* Finds the name that a misspelt one was most likely meant to be. */
#ifndef ASSAY_CLOSEST_H
#define ASSAY_CLOSEST_H

#include "core/base/str.h"

typedef struct {
    assay_str written;
    assay_str best;  /* No `ptr` while no candidate is close. */
    size_t distance; /* Of `best`, or the most that would count as close. */
    bool tied;       /* Another candidate is as close, so `best` is a guess. */
} assay_closest;

assay_closest assay_closest_to(assay_str written);

/* `candidate` is borrowed if it becomes the best. */
void assay_closest_offer(assay_closest *closest, assay_str candidate);

#endif

/* Dates, times and uuids as text. Nothing here allocates. */
#ifndef ASSAY_SPELLING_H
#define ASSAY_SPELLING_H

#include "core/types/type.h"

/* A date, time, timestamp or timestamptz if that is what the text spells in ISO 8601, in a form
 * that every engine reads alike. Otherwise ASSAY_STRING. */
assay_kind assay_spelling_of_moment(assay_str text);

/* Hex digits in groups of 8, 4, 4, 4 and 12. */
bool assay_spelling_is_uuid(assay_str text);

#endif

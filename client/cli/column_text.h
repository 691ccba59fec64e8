/* A column of a reply, in words. */
#ifndef ASSAY_COLUMN_TEXT_H
#define ASSAY_COLUMN_TEXT_H

#include "client/lib/client.h"
#include "core/base/arena.h"

/* Such as "decimal(12,2)". */
const char *assay_column_type_text(assay_arena *arena, const Assay__V1__Column *column);

/* Such as "EUR, net". Empty if nothing is known. */
const char *assay_column_meaning_text(assay_arena *arena, const Assay__V1__Column *column);

#endif

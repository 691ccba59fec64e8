/* The names of character classes in a pattern.
 *
 * Each gives NULL for an unknown name, or else a definition: hexadecimal code points and ranges, as
 * in "30-39 5F", or "=" and general categories, as in "=L Nd". */
#ifndef ASSAY_REGEX_CLASSES_H
#define ASSAY_REGEX_CLASSES_H

#include "core/base/str.h"

/* The `alpha` of [[:alpha:]]. */
const char *assay_regex_posix_class(assay_str name);

/* The `Greek` of \p{Greek}. Case, spaces, hyphens and underscores do not count. */
const char *assay_regex_unicode_class(assay_str name);

#endif

/* The names of character classes in a pattern. */
#ifndef ASSAY_REGEX_CLASSES_H
#define ASSAY_REGEX_CLASSES_H

#include "core/base/str.h"

/* The `alpha` of [[:alpha:]]. */
bool assay_regex_is_posix_class(assay_str name);

/* The `Greek` of \p{Greek}. Case, spaces, hyphens and underscores do not count. */
bool assay_regex_is_unicode_class(assay_str name);

#endif

/* The names of time zones, from the tz database that Assay was built with. */
#ifndef ASSAY_ZONE_H
#define ASSAY_ZONE_H

#include "core/diag/diag.h"
#include "core/doc/node.h"

/* Zones are compared by address. */
extern const char assay_utc[];

/* In byte order, up to a NULL. */
extern const char *const assay_zones[];

/* The zone that a string names, where Etc/UTC is assay_utc. Otherwise reports it, and gives NULL.
 */
const char *assay_zone_resolve(assay_diag *diag, assay_path *path, const assay_node *name);

#endif

/* A sorted list of names, which the build writes. */
#include "core/types/zone.h"

#include "core/base/utf8.h"
#include "core/doc/shape.h"

#include <stdlib.h>

const char assay_utc[] = "UTC";

const char *const assay_zones[] = {
#include "zones.inc"
    NULL};

enum {
    ZONE_COUNT = ASSAY_COUNT_OF(assay_zones) - 1
};

static int compare(const void *name, const void *zone)
{
    return assay_str_compare(*(const assay_str *)name, assay_str_of(*(const char *const *)zone));
}

/* People often write only the city. */
static assay_closest closest_zone(assay_str name)
{
    assay_closest closest = assay_closest_to(name);
    if (!memchr(name.ptr, '/', name.len))
        closest.distance = 0; /* One letter turns PST into EST, which is hours away. */
    for (size_t i = 0; i < ZONE_COUNT; i++) {
        const char *slash = strrchr(assay_zones[i], '/');
        assay_closest_offer(&closest, assay_str_of(assay_zones[i]));
        if (slash && !closest.best.ptr &&
            assay_str_equal_ignoring_case(name, assay_str_of(slash + 1)))
            closest.best = assay_str_of(assay_zones[i]);
    }
    return closest;
}

const char *assay_zone_resolve(assay_diag *diag, assay_path *path, const assay_node *name)
{
    if (assay_str_is(name->text, assay_utc) || assay_str_is(name->text, "Etc/UTC"))
        return assay_utc;
    const char *const *zone =
        bsearch(&name->text, assay_zones, ZONE_COUNT, sizeof *assay_zones, compare);
    if (zone)
        return *zone;

    assay_issue *issue =
        assay_report(diag, ASSAY_UNKNOWN_ZONE, path, name->span, "there is no time zone %s",
                     assay_quote(diag->arena, name->text));
    issue->fix = "Name one of the tz database, such as Europe/Berlin or UTC.";
    if (assay_diag_may_search(diag, ZONE_COUNT)) {
        assay_closest closest = closest_zone(name->text);
        assay_suggest(diag->arena, issue, &closest, name);
    }
    return NULL;
}

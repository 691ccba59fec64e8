/* A metric query, as the command line spells it. */
#ifndef ASSAY_QUERY_FLAGS_H
#define ASSAY_QUERY_FLAGS_H

#include "client/cli/cli.h"
#include "core/formats/models/project.h"

/* Reports its own failure. Whether the names mean anything is for the compiler to say. */
bool assay_query_read_flags(assay_cli *cli, assay_metric_query *out);

/* As --where takes it. Returns NULL, or else a phrase that starts with "must". */
const char *assay_query_read_condition(assay_arena *arena, assay_str text,
                                       assay_metric_filter *out);

#endif

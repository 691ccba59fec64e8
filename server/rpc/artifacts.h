/* A model project as SQL: its tables and audits, or the request's metric query. */
#ifndef ASSAY_ARTIFACTS_H
#define ASSAY_ARTIFACTS_H

#include "server/rpc/check.h"

typedef ASSAY_VEC(Assay__V1__Query *) assay_queries;

/* Plans and lowers a project that has been checked, adding to its issues what cannot be built. If
 * it then has none, adds its queries to `out`, which may be NULL. With ASSAY_DIALECT_COUNT it only
 * checks the metric query, if there is one. */
void assay_artifacts_compile(assay_job *job, assay_project *project, assay_dialect dialect,
                             assay_queries *out);

#endif

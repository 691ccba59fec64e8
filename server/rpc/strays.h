/* Declarations for a resource that its connection lacks. A slip in such a name leaves the real
 * resource unguarded, so calls look for them. */
#ifndef ASSAY_STRAYS_H
#define ASSAY_STRAYS_H

#include "server/rpc/job.h"

/* Declared resources that a call has asked for. Those that turn out to be missing are strays. */
typedef ASSAY_VEC(const assay_need *) assay_suspects;

/* Given the connection's list: all that it does not have. They may still be other names for what it
 * does. */
assay_suspects assay_suspect_unlisted(assay_job *job, const assay_need *list,
                                      const assay_declarations *declarations);

/* Given one resource, and cheaply: if nothing is declared for it, those with a name like its own.
 */
assay_suspects assay_suspect_similar(assay_job *job, const assay_need *resource,
                                     const assay_declarations *declarations);

/* In the next stage. The definition has at least one input. */
void assay_suspects_report(assay_job *job, assay_suspects suspects, assay_definition *definition);

#endif

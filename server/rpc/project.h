/* A model project within a call: its files, its source, and what that source has to say of each
 * input. assay_check_begin gathers the projects of a request and takes them through these stages.
 */
#ifndef ASSAY_RPC_PROJECT_H
#define ASSAY_RPC_PROJECT_H

#include "core/formats/models/project.h"
#include "server/rpc/job.h"

typedef struct {
    assay_project *project;
    const assay_connection *connection; /* NULL if it is checked without a source. */

    /* With a connection, one for each of the project's inputs. Its `found` has the source's own
     * schema, where the input's may be all strings. If the relation is missing, it has `instead`.
     */
    const assay_need **needs;
} assay_checked_project;

typedef ASSAY_VEC(assay_checked_project) assay_checked_projects;

#endif

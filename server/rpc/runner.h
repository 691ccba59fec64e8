/* What Preview and `assay run` share: a checked plan, running on its connection's engine.
 * Every call but the last is made under a try of the job's arena, and may block. One that fails
 * sets the job's error, or else adds an issue. */
#ifndef ASSAY_RUNNER_H
#define ASSAY_RUNNER_H

#include "server/rpc/check.h"
#include "server/sources/reading.h"

typedef struct {
    assay_job *job;
    assay_diag *diag;
    assay_document *document; /* NULL for a project. */
    const assay_output *output;
    assay_sql_target *target;
    assay_reading reading;
    assay_sql *sql; /* The latest to be written. */
} assay_runner;

/* For the job's one document, which must have one resource, and nothing that the engine cannot do.
 * Opens nothing, and does not block. */
bool assay_runner_init(assay_runner *runner, assay_job *job);

/* For a project, whose caller goes on to set the target, the output and the reading's tables. */
bool assay_runner_init_project(assay_runner *runner, assay_job *job,
                               const assay_checked_project *checked);

/* Set the reading's flag first. */
bool assay_runner_open(assay_runner *runner);

/* The query for an output over the same resource. NULL if the engine cannot give it. */
const char *assay_runner_write(assay_runner *runner, const assay_output *output, bool as_text);

/* Once that query has failed, into the job's error. If the data is to blame, this finds the
 * expression that met it, and makes the error an issue there. Returns false. */
bool assay_runner_explain(assay_runner *runner);

/* Puts the connection's name before the job's error. Returns false. */
bool assay_runner_blame_connection(assay_runner *runner);

/* The number of rows in the resource, given how many the whole output had. */
bool assay_runner_count_source(assay_runner *runner, uint64_t rows_out, uint64_t *out);

void assay_runner_close(assay_runner *runner);

#endif

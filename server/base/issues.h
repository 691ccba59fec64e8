/* The issues of a file that the operator wrote, as one error. */
#ifndef ASSAY_ISSUES_H
#define ASSAY_ISSUES_H

#include "core/formats/models/project.h"
#include "server/base/error.h"

/* Fails with a line for each issue that fits, as NAME:LINE:COLUMN: TEXT. Call under a try of the
 * issues' arena. */
bool assay_fail_with_issues(assay_error *error, assay_error_code code, const char *name,
                            assay_str text, assay_diag *diag);

/* The same, for the files of a project. */
bool assay_fail_with_project(assay_error *error, assay_error_code code, assay_project *project);

#endif

/* Sorting a request's documents into model projects. */
#ifndef ASSAY_GATHER_H
#define ASSAY_GATHER_H

#include "server/rpc/check.h"

/* Once each document has its text: parses the projects among them and chooses their sources. A
 * member gets a definition that has no format. False sets the job's error. */
bool assay_gather_projects(assay_job *job, assay_checked *checked);

#endif

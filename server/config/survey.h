/* The state of all the files that an edition is read from: the catalog, and the project's. */
#ifndef ASSAY_SURVEY_H
#define ASSAY_SURVEY_H

#include "server/config/config.h"

/* A zeroed one matches no state. */
typedef struct {
    uint64_t digest; /* Of their names and stamps. */
    size_t file_count;
    bool is_settled; /* Every stamp is. */
} assay_survey;

/* Blocks. Zeroed if there is no memory. */
assay_survey assay_survey_take(const assay_config *config);

#endif

/* Ctrl-C, SIGTERM and SIGHUP, as a request to stop. A second signal ends the program at once. */
#ifndef ASSAY_STOP_H
#define ASSAY_STOP_H

#include "client/cli/cli.h"

#include <stdatomic.h>

/* Returns the flag that a signal sets. */
const atomic_bool *assay_stop_catch(void);

/* Clears the flag for good, so that what must be finished can be. Returns whether it was set. */
bool assay_stop_defer(void);

/* Says that the run was stopped, then `outcome`, and dies of the signal. */
void assay_stop_obey(assay_cli *cli, const char *outcome);

#endif

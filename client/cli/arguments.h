/* The command line: reading it, and describing it. */
#ifndef ASSAY_ARGUMENTS_H
#define ASSAY_ARGUMENTS_H

#include "client/cli/cli.h"

/* Fills in `cli`. *command is NULL if the line names none. */
bool assay_arguments_parse(assay_cli *cli, int argc, char **argv, const assay_command **command);

/* The help of one command, or with NULL, of the program. */
void assay_arguments_help(const assay_command *command);

#endif

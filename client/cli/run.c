/* assay run: checks a definition or a project as any call does, and runs it in this process. */
#include "client/cli/build.h"
#include "client/cli/transfer.h"

#include <inttypes.h>

typedef struct {
    assay_launch *launch;
    assay_runner runner;
} command;

static bool prepare(void *context)
{
    command *c = context;
    return assay_runner_init(&c->runner, c->launch->job);
}

static assay_exit run_definition(assay_launch *launch, assay_input_file *file)
{
    assay_cli *cli = launch->cli;
    command c = {.launch = launch};
    uint64_t in;
    assay_transfer rows = {&c.runner, assay_runner_open, .path = launch->output, .rows_in = &in};
    if (cli->flags[ASSAY_FLAG_FORMAT]) {
        assay_cli_fail(cli, "--format is for a project; the form of rows is that of --output");
        return ASSAY_EXIT_FAILED;
    }
    if (assay_form_of(cli, rows.path, &rows.form) && assay_launch_check_definition(launch, file) &&
        assay_launch_go_on(launch, prepare, &c) && assay_launch_spares_inputs(launch, &c.runner) &&
        assay_transfer_rows(cli, &rows)) {
        fprintf(stderr, "%" PRIu64 " row%s in, %" PRIu64 " row%s out\n", in, in == 1 ? "" : "s",
                rows.rows_out, rows.rows_out == 1 ? "" : "s");
        return ASSAY_EXIT_VALID;
    }
    assay_exit status = assay_launch_fail(launch);
    if (c.runner.job && c.runner.job->error.code == ASSAY_E_INVALID_ARGUMENT)
        assay_cli_fail(cli, "name it with --resource");
    return status;
}

static assay_exit run_operand(assay_launch *launch)
{
    assay_cli *cli = launch->cli;
    assay_folder folder = {0};
    assay_inputs inputs = {0};
    if (cli->operands.count == 1 && (!assay_folder_read(cli, cli->operands.items[0], &folder) ||
                                     (!folder.files.count && !assay_inputs_find(cli, &inputs))))
        return ASSAY_EXIT_FAILED;
    if (folder.files.count)
        return assay_build_project(launch, &folder);
    if (inputs.count == 1 && inputs.items[0]->is_named)
        return run_definition(launch, inputs.items[0]);
    assay_cli_fail(cli, "run needs one file, or - for standard input, or a project's folder");
    return ASSAY_EXIT_FAILED;
}

static assay_exit run(assay_cli *cli)
{
    assay_launch launch = {.cli = cli};
    assay_exit status =
        assay_launch_begin(&launch, "run") ? run_operand(&launch) : ASSAY_EXIT_FAILED;
    assay_launch_end(&launch);
    return status;
}

const assay_command assay_run_command = {
    .name = "run",
    .operands = "PATH",
    .summary = "run a definition, or build a project",
    .details =
        "Checks a definition, and runs it on its source's engine. The rows go to --output, a\n"
        ".csv, .jsonl or .parquet file that is replaced only when it is complete, or else to a\n"
        "table on standard output. A project's tables are built in --output, a .duckdb file, or\n"
        "else in its source, if that connection says \"writable: true\". Exits with 1 if the\n"
        "definition or the data has an issue.\n",
    .flags =
        ASSAY_TAKES(SOURCE) | ASSAY_TAKES(RESOURCE) | ASSAY_TAKES(OUTPUT) | ASSAY_TAKES(FORMAT),
    .run = run,
};

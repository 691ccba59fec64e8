/* assay run: checks one definition as any call does, and then runs it in this process. */
#include "client/cli/findings.h"
#include "client/cli/inputs.h"
#include "client/cli/paths.h"
#include "client/cli/progress.h"
#include "client/cli/transfer.h"
#include "client/cli/workspace.h"
#include "client/lib/transport.h"
#include "server/sources/files/listing.h"
#include "server/wire/message.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    assay_cli *cli;
    const assay_input_file *input;
    assay_str text;
    const char *output; /* NULL for standard output. */
    assay_form form;
    assay_workspace workspace;
    assay_job *job;
    assay_runner runner;
    bool is_runnable;
    Assay__V1__DocumentReport **reports;
} command;

static void end_call(assay_job *job)
{
    (void)job;
}

static void check_only(assay_job *job)
{
    assay_check_begin(job, job->request, end_call);
}

/* The columns of a large file may take longer than any call is given. */
static const assay_method check_method = {
    .request_type = &assay__v1__check_request__descriptor,
    .handler = check_only,
    .is_large = true,
    .is_unhurried = true,
};

/* NULL, with the cause reported, on failure. */
static assay_call *check(command *c, const char *config_path)
{
    assay_arena *arena = c->cli->arena;
    const char *root = assay_path_real_folder(c->cli, config_path ? config_path : "");
    if (!root)
        return NULL;
    Assay__V1__Document document = ASSAY__V1__DOCUMENT__INIT, *documents = &document;
    document.name = assay_input_name(c->input, arena, root);
    document.data = (ProtobufCBinaryData){c->text.len, (uint8_t *)c->text.ptr};
    Assay__V1__CheckRequest request = ASSAY__V1__CHECK_REQUEST__INIT;
    request.documents = &documents;
    request.n_documents = 1;
    request.source_connection_id = c->workspace.source;
    request.resource = assay_message_string(c->cli->flags[ASSAY_FLAG_RESOURCE]);

    assay_progress progress = {0};
    assay_str body = assay_message_encode(arena, &request.base);
    assay_progress_show(&progress);
    assay_call *call = assay_local_call(c->workspace.client, &check_method, body);
    assay_progress_hide(&progress);
    if (!call)
        assay_arena_fail(arena);
    return call;
}

static bool spares(const command *c, const char *path, const char *role)
{
    return !path || !assay_path_is_same(c->output, path) ||
           assay_cli_fail(c->cli, "cannot write %s: it is %s, which the run reads",
                          assay_cli_quote(c->cli, c->output), role);
}

/* Lists the files without reading them, so a damaged table stops no run that can do without it. */
static bool is_table_of_rates(const command *c, const assay_connection *connection)
{
    const char *path = connection->location;
    assay_listing listing = {.arena = c->cli->arena};
    struct stat file;
    if (connection->kind != ASSAY_SOURCE_FILES || stat(path, &file) != 0)
        return false;
    if (S_ISDIR(file.st_mode))
        assay_list_folder(&listing, path);
    else
        assay_list_file(&listing, path, path);
    assay_str name = c->job->catalog->rates->relation;
    assay_str layered = assay_layered_name(listing.arena, name);
    ASSAY_EACH (resource, listing.resources)
        if ((assay_str_equal(resource->name, name) || assay_str_equal(resource->name, layered)) &&
            assay_path_is_same(c->output, resource->path))
            return true;
    return false;
}

/* Other definitions need them, even if this one converts nothing. */
static bool spares_rates(const command *c)
{
    if (!c->job->catalog || !c->job->catalog->rates)
        return true;
    ASSAY_EACH (connection, c->job->config->connections)
        if (is_table_of_rates(c, connection))
            return assay_cli_fail(c->cli, "cannot write %s: it is the catalog's table of rates",
                                  assay_cli_quote(c->cli, c->output));
    return true;
}

static bool spares_inputs(const command *c)
{
    const assay_reading *reading = &c->runner.reading;
    for (size_t i = 0; i < reading->table_count; i++) {
        const assay_provenance *file = reading->tables[i].found->file;
        if (file && !spares(c, file->resource.path, i ? "the table of rates" : "the source"))
            return false;
    }
    return spares(c, c->input->path ? c->input->path : "/dev/stdin", "the definition") &&
           spares(c, c->workspace.config->path, "the configuration") &&
           spares(c, c->workspace.config->catalog, "the catalog") &&
           spares(c, reading->connection->password.file, "the password") && spares_rates(c);
}

static void prepare(void *context)
{
    command *c = context;
    c->is_runnable = assay_runner_init(&c->runner, c->job);
}

static void report(void *context)
{
    command *c = context;
    assay_checked_report(c->job, &c->reports);
}

/* Runs a stage on the job, as its call would have. */
static bool go_on(command *c, void (*stage)(void *))
{
    if (!c->job->error.code && assay_arena_try(c->job->arena, stage, c) != ASSAY_OK)
        assay_fail_memory(&c->job->error);
    return !c->job->error.code;
}

static assay_exit print_failure(command *c)
{
    if (!go_on(c, report)) {
        assay_client_error error = {.code = (assay_client_code)c->job->error.code};
        snprintf(error.message, sizeof error.message, "%s", c->job->error.message);
        assay_workspace_fail(c->cli, &c->workspace, &error);
        if (error.code == ASSAY_CLIENT_INVALID_ARGUMENT && c->runner.job)
            assay_cli_fail(c->cli, "name it with --resource");
        return ASSAY_EXIT_FAILED;
    }
    if (c->reports[0]->valid)
        return ASSAY_EXIT_FAILED;
    assay_findings findings = {.checked = 1};
    ASSAY_PUSH(c->cli->arena, findings.faulty,
               (assay_finding){c->input->label, c->text, .report = c->reports[0]});
    fflush(stdout);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* Standard output is for rows. */
    assay_findings_print_text(c->cli, &findings);
    return ASSAY_EXIT_ISSUES;
}

static assay_exit run_checked(command *c)
{
    assay_cli_warn(c->cli, c->job->warnings.items, c->job->warnings.count);
    bool ok = go_on(c, prepare) && c->is_runnable && (!c->output || spares_inputs(c)) &&
              assay_transfer(c->cli, &c->runner, c->form, c->output);
    return ok ? ASSAY_EXIT_VALID : print_failure(c);
}

static bool read_operand(command *c)
{
    assay_inputs inputs = {0};
    if (c->cli->operands.count == 1 && !assay_inputs_find(c->cli, &inputs))
        return false;
    if (inputs.count != 1 || !inputs.items[0]->is_named) {
        assay_cli_fail(c->cli, "run needs one file, or - for standard input");
        return false;
    }
    c->input = inputs.items[0];
    return assay_input_read(c->cli, c->input, c->cli->arena, &c->text);
}

static assay_exit run(assay_cli *cli)
{
    command c = {.cli = cli, .output = cli->flags[ASSAY_FLAG_OUTPUT]};
    if (c.output && strcmp(c.output, "-") == 0)
        c.output = NULL;
    if (cli->flags[ASSAY_FLAG_SERVER] && cli->flags[ASSAY_FLAG_SERVER] != getenv("ASSAY_SERVER")) {
        assay_cli_fail(cli, "run takes no --server: it reads the source itself");
        return ASSAY_EXIT_FAILED;
    }
    cli->flags[ASSAY_FLAG_SERVER] = NULL;
    if (!assay_form_of(cli, c.output, &c.form) || !read_operand(&c))
        return ASSAY_EXIT_FAILED;
    const char *config_path = assay_workspace_find(cli, c.input->folder);
    if (!assay_workspace_open(cli, config_path, &c.workspace))
        return ASSAY_EXIT_FAILED;

    assay_call *call = check(&c, config_path);
    c.job = call ? assay_call_job(call) : NULL;
    assay_exit status = call ? run_checked(&c) : ASSAY_EXIT_FAILED;
    assay_call_free(call);
    assay_workspace_close(&c.workspace);
    return status;
}

const assay_command assay_run_command = {
    .name = "run",
    .operands = "PATH",
    .summary = "run a definition on its source",
    .details =
        "Checks a definition, and runs it on its source's engine. The rows go to --output, a\n"
        ".csv, .jsonl or .parquet file that is replaced only when it is complete, or else to a\n"
        "table on standard output. Exits with 1 if the definition or the data has an issue.\n",
    .flags = ASSAY_TAKES(SOURCE) | ASSAY_TAKES(RESOURCE) | ASSAY_TAKES(OUTPUT),
    .run = run,
};

/* assay check: sends each file to the client of its own configuration, in batches, and prints the
 * issues once all have answered. */
#include "client/cli/check.h"

#include "client/cli/inputs.h"
#include "client/cli/paths.h"
#include "client/cli/settings.h"
#include "core/base/limits.h"
#include "core/base/map.h"

enum {
    /* Well below the limit on a request, because the files of one call also share its deadline and
     * its memory. A larger file goes alone. */
    BATCH_BYTES = ASSAY_MAX_BYTES / 16,
    DOCUMENT_BYTES = 1024, /* What a file counts for besides its text. */
};

static void (*const printers[])(assay_cli *, const assay_findings *) = {
    [ASSAY_FORMAT_TEXT] = assay_findings_print_text,
    [ASSAY_FORMAT_JSON] = assay_findings_print_json,
};

/* The files that share a configuration. */
typedef struct {
    const char *config_path; /* NULL if they have none. */
    assay_inputs inputs;
} group;

typedef ASSAY_VEC(group *) groups;

typedef struct {
    assay_cli *cli;
    assay_findings findings;
    bool wants_sql;
    ASSAY_VEC(void *) replies; /* The findings point into these. */

    /* Of the group in hand. */
    assay_workspace workspace;
    const char *root; /* What its documents are named from. */
} checker;

typedef struct {
    checker *checker;
    assay_input_file **inputs;
    size_t count;
    assay_arena *arena; /* Holds the texts, so that a large folder is never in memory at once. */
    bool is_done;
} batch;

/* `assay check *.yaml` names it too, and an issue would show its lines, passwords and all. */
static bool is_configuration(const assay_input_file *input, const group *g)
{
    return input->path && (strcmp(basename(input->path), ASSAY_CONFIG_NAME) == 0 ||
                           (g->config_path && assay_path_is_same(input->path, g->config_path)));
}

static groups group_inputs(assay_cli *cli, assay_inputs inputs)
{
    groups all = {0};
    assay_map by_folder = {0}, by_config = {0};
    ASSAY_EACH (input, inputs) {
        assay_str folder = assay_str_of((*input)->folder);
        group *g = assay_map_get(&by_folder, folder);
        if (!g) {
            const char *config_path = assay_workspace_find(cli, folder.ptr);
            g = assay_map_get(&by_config, assay_str_of(config_path));
            if (!g) {
                g = ASSAY_NEW(cli->arena, group);
                g->config_path = config_path;
                assay_map_put(cli->arena, &by_config, assay_str_of(config_path), g);
                ASSAY_PUSH(cli->arena, all, g);
            }
            assay_map_put(cli->arena, &by_folder, folder, g);
        }
        if (!is_configuration(*input, g))
            ASSAY_PUSH(cli->arena, g->inputs, *input);
    }
    return all;
}

/* NULL on failure. */
static Assay__V1__Document *read_document(const checker *c, assay_arena *arena,
                                          const assay_input_file *input)
{
    assay_str text;
    if (!assay_input_read(c->cli, input, arena, &text))
        return NULL;
    Assay__V1__Document *document = ASSAY_NEW(arena, Assay__V1__Document);
    assay__v1__document__init(document);
    document->name = assay_input_name(input, arena, c->root);
    document->data = (ProtobufCBinaryData){text.len, (uint8_t *)text.ptr};
    document->skip_if_unrecognized = !input->is_named;
    if (!*c->workspace.source)
        document->source_connection_id =
            (char *)assay_config_source_of(c->workspace.config, document->name);
    return document;
}

static void record(checker *c, const assay_input_file *input, const Assay__V1__Document *document,
                   const Assay__V1__DocumentReport *report)
{
    if (!*report->format && report->n_issues == 0) {
        c->findings.skipped++;
        if (assay_config_source_of(c->workspace.config, document->name)) /* Likely meant as one. */
            assay_cli_fail(c->cli,
                           "skipping %s: it does not look like a definition; name it to see why",
                           assay_cli_quote(c->cli, input->label));
        return;
    }
    c->findings.checked++;
    if (report->n_issues) {
        assay_str text = {(char *)document->data.data, document->data.len};
        ASSAY_PUSH(c->cli->arena, c->findings.faulty,
                   (assay_finding){input->label, assay_copy(c->cli->arena, text), report});
    }
}

/* One file without a source fails the whole call, which does not say which file that is. */
static bool fail_on_sourceless(const checker *c, const batch *b, Assay__V1__CheckRequest one,
                               const assay_client_error *failure)
{
    one.n_documents = 1;
    for (size_t i = 0; i < b->count; i++, one.documents++) {
        assay_client_error error;
        assay_client_free_reply(assay_client_check(c->workspace.client, &one, &error));
        if (error.code == ASSAY_CLIENT_NOT_FOUND)
            return assay_cli_fail(c->cli,
                                  "cannot check %s: %s\n"
                                  "give --source, or match the file under \"files\" in %s",
                                  assay_cli_quote(c->cli, b->inputs[i]->label), error.message,
                                  ASSAY_CONFIG_NAME);
    }
    return assay_workspace_fail(c->cli, &c->workspace, failure);
}

/* A reply to Check, as the part of one to Compile that it is. It lasts as long as the checker. */
static bool call(checker *c, const Assay__V1__CheckRequest *request,
                 Assay__V1__CompileResponse *out, assay_client_error *error)
{
    Assay__V1__CompileResponse *compiled =
        c->wants_sql ? assay_client_compile(c->workspace.client, request, error) : NULL;
    Assay__V1__CheckResponse *checked =
        c->wants_sql ? NULL : assay_client_check(c->workspace.client, request, error);
    if (compiled)
        *out = *compiled;
    else if (checked)
        *out = (Assay__V1__CompileResponse){.n_documents = checked->n_documents,
                                            .documents = checked->documents,
                                            .n_warnings = checked->n_warnings,
                                            .warnings = checked->warnings};
    ASSAY_PUSH(c->cli->arena, c->replies, compiled ? (void *)compiled : checked);
    return compiled || checked;
}

static bool ask(checker *c, const batch *b)
{
    Assay__V1__CheckRequest request = ASSAY__V1__CHECK_REQUEST__INIT;
    request.source_connection_id = c->workspace.source;
    request.resource = c->cli->flags[ASSAY_FLAG_RESOURCE];
    request.dialect = c->cli->flags[ASSAY_FLAG_DIALECT];
    request.n_documents = b->count;
    request.documents = ASSAY_NEW_ARRAY(b->arena, Assay__V1__Document *, b->count);
    for (size_t i = 0; i < b->count; i++) {
        request.documents[i] = read_document(c, b->arena, b->inputs[i]);
        if (!request.documents[i])
            return false;
    }

    if (c->workspace.is_remote && !assay_settings_attach(c->cli, &c->workspace, b->arena, &request))
        return false;

    assay_client_error error;
    Assay__V1__CompileResponse reply;
    if (!call(c, &request, &reply, &error))
        return error.code == ASSAY_CLIENT_NOT_FOUND && !*c->workspace.source
                   ? fail_on_sourceless(c, b, request, &error)
                   : assay_workspace_fail(c->cli, &c->workspace, &error);
    for (size_t i = 0; i < reply.n_queries; i++)
        ASSAY_PUSH(c->cli->arena, c->findings.queries, reply.queries[i]);
    assay_cli_warn(c->cli, reply.warnings, reply.n_warnings);
    if (reply.n_documents != b->count)
        return assay_cli_fail(c->cli, "the reply has %zu reports for %zu files", reply.n_documents,
                              b->count);
    for (size_t i = 0; i < b->count; i++)
        record(c, b->inputs[i], request.documents[i], reply.documents[i]);
    return true;
}

static void run_batch(void *context)
{
    batch *b = context;
    b->is_done = ask(b->checker, b);
}

static bool check_batch(checker *c, assay_input_file **inputs, size_t count)
{
    batch b = {c, inputs, count, .arena = assay_arena_new(SIZE_MAX)};
    if (!b.arena || assay_arena_try(b.arena, run_batch, &b) != ASSAY_OK)
        assay_arena_fail(c->cli->arena);
    assay_arena_free(b.arena);
    return b.is_done;
}

/* How many of the inputs from `first` on make a batch. At least one. */
static size_t batch_size(assay_inputs inputs, size_t first)
{
    size_t end = first;
    for (size_t bytes = 0; end < inputs.count; end++) {
        bytes += inputs.items[end]->max_bytes + DOCUMENT_BYTES;
        if (bytes > BATCH_BYTES)
            break;
    }
    return ASSAY_MAX(end - first, 1);
}

static bool check_group(checker *c, const group *g)
{
    if (!assay_workspace_open(c->cli, g->config_path, &c->workspace))
        return false;
    c->root = assay_path_real_folder(c->cli, g->config_path ? g->config_path : "");
    bool ok = c->root;
    for (size_t first = 0, count; ok && first < g->inputs.count; first += count) {
        count = batch_size(g->inputs, first);
        ok = check_batch(c, g->inputs.items + first, count);
    }
    assay_workspace_close(&c->workspace);
    return ok;
}

static bool check_all(checker *c)
{
    if (c->cli->operands.count == 0)
        return assay_cli_fail(c->cli, "%s needs a file, a folder or - for standard input",
                              c->wants_sql ? "compile" : "check");
    assay_inputs inputs;
    if (!assay_inputs_find(c->cli, &inputs))
        return false;
    if (inputs.count == 0)
        return assay_cli_fail(c->cli, "nothing was checked: found no .yaml, .yml or .json file");
    groups all = group_inputs(c->cli, inputs);
    ASSAY_EACH (g, all)
        if (!check_group(c, *g))
            return false;
    return c->findings.checked ||
           assay_cli_fail(c->cli, "nothing was checked: none of the files is a definition");
}

assay_exit assay_check_operands(assay_cli *cli, bool wants_sql,
                                void (*print)(assay_cli *, const assay_findings *))
{
    checker c = {.cli = cli, .wants_sql = wants_sql};
    assay_exit status = ASSAY_EXIT_FAILED;
    if (check_all(&c)) {
        print(cli, &c.findings);
        status = c.findings.faulty.count ? ASSAY_EXIT_ISSUES : ASSAY_EXIT_VALID;
    }
    ASSAY_EACH (reply, c.replies)
        assay_client_free_reply(*reply);
    return status;
}

static assay_exit run(assay_cli *cli)
{
    return assay_check_operands(cli, false, printers[cli->format]);
}

const assay_command assay_check_command = {
    .name = "check",
    .operands = "PATH...",
    .summary = "check definitions against their sources",
    .details =
        "Checks definitions against their sources. A folder is searched for .yaml, .yml and\n"
        ".json files, and - is standard input. Exits with 0 if all are valid, 1 if there are\n"
        "issues, and 2 if the check could not be made.\n",
    .flags =
        ASSAY_TAKES(SOURCE) | ASSAY_TAKES(RESOURCE) | ASSAY_TAKES(DIALECT) | ASSAY_TAKES(FORMAT),
    .run = run,
};

/* Streams rows into a draft, which becomes the output only if all of them arrive. */
#include "client/cli/transfer.h"

#include "client/cli/draft.h"
#include "client/cli/progress.h"
#include "client/cli/sheet.h"
#include "core/base/utf8.h"
#include "server/engines/duckdb.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <strings.h>

static const struct {
    const char *extension;
    assay_form form;
} forms[] = {{".csv", ASSAY_AS_CSV},
             {".jsonl", ASSAY_AS_JSONL},
             {".ndjson", ASSAY_AS_JSONL},
             {".parquet", ASSAY_AS_PARQUET}};

static atomic_bool stop;
static atomic_int stopping_signal;

typedef struct {
    assay_runner *runner;
    assay_form form;
    assay_draft draft;
    assay_sheet sheet;
    assay_progress progress;
    assay_engine *parquet_writer;
    uint64_t rows_in;
    int write_failure; /* An errno. */
    bool is_whole;
} transfer;

bool assay_form_of(assay_cli *cli, const char *path, assay_form *out)
{
    const char *extension = path ? strrchr(path, '.') : NULL;
    *out = ASSAY_AS_TABLE;
    for (size_t i = 0; extension && i < ASSAY_COUNT_OF(forms); i++)
        if (strcasecmp(extension, forms[i].extension) == 0)
            *out = forms[i].form;
    return !path || *out != ASSAY_AS_TABLE ||
           assay_cli_fail(cli, "--output must end in .csv, .jsonl or .parquet");
}

static void on_signal(int number)
{
    atomic_store(&stopping_signal, number);
    atomic_store(&stop, true);
}

/* A second signal ends the program at once. Under nohup, a hangup stays ignored. */
static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction old, new = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < ASSAY_COUNT_OF(numbers); i++)
        if (numbers[i] != SIGHUP ||
            (sigaction(SIGHUP, NULL, &old) == 0 && old.sa_handler != SIG_IGN))
            sigaction(numbers[i], &new, NULL);
}

/* Whether the engine can write the file itself, with no detour through text. */
static bool is_direct(const transfer *t)
{
    bool can = t->form == ASSAY_AS_PARQUET && t->runner->target->dialect == ASSAY_DUCKDB;
    ASSAY_EACH (column, t->runner->output->columns)
        can = can && assay_parquet_holds((*column)->type);
    return can;
}

static void write_rows(transfer *t, const char *sql)
{
    assay_sheet *sheet = &t->sheet;
    assay_engine *engine = t->runner->reading.engine;
    uint64_t count;
    if (is_direct(t)) {
        if (assay_duckdb_save_parquet(engine, sheet->arena, sql, t->draft.path, &count,
                                      sheet->error))
            atomic_store(&sheet->row_count, count);
        return;
    }
    if (!assay_engine_query(engine, sql, sheet->output->columns.count, sheet->error))
        return;
    sheet->rows = &engine->rows;
    switch (t->form) {
    case ASSAY_AS_TABLE:
        assay_sheet_write_table(sheet);
        break;
    case ASSAY_AS_CSV:
        assay_sheet_write_csv(sheet);
        break;
    case ASSAY_AS_JSONL:
        assay_sheet_write_jsonl(sheet);
        break;
    case ASSAY_AS_PARQUET:
        assay_sheet_write_parquet(sheet, t->draft.path, &stop, &t->parquet_writer);
        break;
    }
    t->write_failure = ferror(sheet->file) ? errno : 0;
}

static void run(void *context)
{
    transfer *t = context;
    assay_runner *r = t->runner;
    r->reading.stop = &stop;
    r->reading.is_parallel = true;
    r->reading.output = is_direct(t) ? t->draft.path : NULL;
    const char *sql = assay_runner_open(r) ? assay_runner_write(r, r->output, !is_direct(t)) : NULL;
    if (!sql)
        return;
    t->progress = (assay_progress){&t->sheet.row_count, .percent = &r->reading.engine->percent};
    if (t->form != ASSAY_AS_TABLE) /* Its rows are their own sign of progress. */
        assay_progress_show(&t->progress);
    write_rows(t, sql);
    if (r->job->error.code)
        assay_runner_explain(r);
    else if (!ferror(t->sheet.file))
        t->is_whole = assay_runner_count_source(r, atomic_load(&t->sheet.row_count), &t->rows_in);
}

/* DuckDB writes the file, and would rename the second of two such columns. */
static bool has_parquet_names(assay_cli *cli, const assay_output *output)
{
    const assay_plan_column *const *columns = output->columns.items;
    for (size_t i = 0; i < output->columns.count; i++)
        for (size_t j = 0; j < i; j++)
            if (assay_str_equal_ignoring_case(columns[j]->name, columns[i]->name))
                return assay_cli_fail(cli,
                                      "cannot write Parquet: the columns %s and %s differ only in "
                                      "letter case; rename or drop one",
                                      assay_quote(cli->arena, columns[j]->name),
                                      assay_quote(cli->arena, columns[i]->name));
    return true;
}

static void print_counts(uint64_t in, uint64_t out)
{
    fflush(stdout);
    fprintf(stderr, "%" PRIu64 " row%s in, %" PRIu64 " row%s out\n", in, in == 1 ? "" : "s", out,
            out == 1 ? "" : "s");
}

bool assay_transfer(assay_cli *cli, assay_runner *runner, assay_form form, const char *path)
{
    assay_job *job = runner->job;
    transfer t = {.runner = runner, .form = form};
    if (form == ASSAY_AS_PARQUET && !has_parquet_names(cli, runner->output))
        return false;
    catch_signals();
    if (path && !assay_draft_open(cli, path, &t.draft))
        return false;
    t.sheet = (assay_sheet){job->arena, runner->output, .error = &job->error,
                            .file = path ? t.draft.file : stdout};
    if (assay_arena_try(job->arena, run, &t) != ASSAY_OK)
        assay_fail_memory(&job->error);
    assay_progress_hide(&t.progress);
    assay_engine_close(t.parquet_writer);
    assay_runner_close(runner);

    bool ok = t.is_whole && !atomic_load(&stop) && (!path || assay_draft_publish(cli, &t.draft));
    assay_draft_discard(&t.draft);
    if (ok) {
        print_counts(t.rows_in, atomic_load(&t.sheet.row_count));
    } else if (atomic_load(&stop)) {
        assay_cli_fail(cli, "the run was stopped%s", path ? ", and nothing was written" : "");
        raise(atomic_load(&stopping_signal)); /* So that a shell's loop stops too. */
    } else if (t.write_failure && t.write_failure != EPIPE) {
        assay_cli_fail_on(cli, "write", path ? path : "standard output", t.write_failure);
    }
    if (t.write_failure)
        clearerr(stdout);
    return ok;
}

/* assay compile: the SQL of each resource of each definition. */
#include "client/cli/check.h"
#include "client/cli/terminal.h"

#include <unistd.h>

/* Elsewhere it must be exact, and a name may hold anything. */
static void print_sql(const char *sql)
{
    if (!isatty(STDOUT_FILENO)) {
        fputs(sql, stdout);
        return;
    }
    for (size_t length; *sql; sql += length + (sql[length] == '\n')) {
        length = strcspn(sql, "\n");
        assay_terminal_print(stdout, (assay_str){sql, length});
        fputs(sql[length] ? "\n" : "", stdout);
    }
}

static void print(assay_cli *cli, const assay_findings *findings)
{
    if (cli->format == ASSAY_FORMAT_JSON) {
        assay_findings_print_json(cli, findings);
    } else if (findings->faulty.count) {
        dup2(STDERR_FILENO, STDOUT_FILENO); /* Standard output may be on its way to an engine. */
        assay_findings_print_text(cli, findings);
    } else {
        ASSAY_EACH (query, findings->queries) {
            if (findings->queries.count > 1)
                printf("%s-- %s in %s\n", query == findings->queries.items ? "" : "\n",
                       assay_cli_quote(cli, (*query)->resource),
                       assay_cli_quote(cli, (*query)->document));
            print_sql((*query)->sql);
            puts(";");
        }
    }
}

static assay_exit run(assay_cli *cli)
{
    return assay_check_operands(cli, true, print);
}

const assay_command assay_compile_command = {
    .name = "compile",
    .operands = "PATH...",
    .summary = "print definitions as SQL",
    .details = "Checks definitions, and prints a SELECT for each of their resources. If there are\n"
               "issues, it prints those to standard error instead, and exits with 1.\n",
    .flags =
        ASSAY_TAKES(SOURCE) | ASSAY_TAKES(RESOURCE) | ASSAY_TAKES(DIALECT) | ASSAY_TAKES(FORMAT),
    .run = run,
};

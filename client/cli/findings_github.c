/* Issues as the workflow commands of GitHub Actions, which become annotations. The runner reads
 * every line for commands, so a user's text appears only inside one, and escaped. */
#include "client/cli/findings.h"
#include "client/cli/paths.h"
#include "client/cli/terminal.h"

#define IN_MESSAGE "%\r\n"
#define IN_PROPERTY IN_MESSAGE ":,"

static void print_escaped(const char *text, const char *special)
{
    for (size_t length; *text; text += length) {
        length = strcspn(text, special);
        assay_terminal_print(stdout, (assay_str){text, length});
        if (text[length])
            printf("%%%02X", (unsigned)text[length++]);
    }
}

static void print_issue(assay_cli *cli, const assay_finding *finding, const Assay__V1__Issue *issue)
{
    Assay__V1__Position start = assay_position_start(issue->span),
                        end = assay_position_end(issue->span);
    fputs("::error file=", stdout);
    print_escaped(assay_path_tidy(finding->file), IN_PROPERTY);
    printf(",line=%d,endLine=%d", start.line, end.line);
    if (start.line == end.line) /* An annotation of several lines may have no columns. */
        printf(",col=%d,endColumn=%d", start.column, ASSAY_MAX(end.column - 1, start.column));
    fputs(",title=", stdout);
    print_escaped(issue->code, IN_PROPERTY);
    fputs("::", stdout);

    /* The log shows only the message, so that gives the place again. */
    print_escaped(assay_finding_describe(cli->arena, finding, issue), IN_MESSAGE);
    putchar('\n');
}

void assay_findings_print_github(assay_cli *cli, const assay_findings *findings)
{
    ASSAY_EACH (finding, findings->faulty)
        for (size_t i = 0; i < finding->report->n_issues; i++)
            print_issue(cli, finding, finding->report->issues[i]);
    assay_findings_print_summary(findings);
}

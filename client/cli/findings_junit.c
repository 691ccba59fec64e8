/* Issues as JUnit XML. A file is a suite, whose tests are its cases, or else its issues. GitLab
 * merges tests that share a class and a name, and shows only the body of a failure. */
#include "client/cli/findings.h"
#include "client/cli/terminal.h"

typedef struct {
    const assay_finding *items;
    size_t count;
} suite;

/* XML has no way to spell most control characters, so those become U+FFFD, as on a terminal. */
static void print_escaped(const char *text, bool is_attribute)
{
    for (size_t length; *text; text += length) {
        length = strcspn(text, is_attribute ? "&<>\"\n" : "&<>\n");
        assay_terminal_print(stdout, (assay_str){text, length});
        switch (text[length]) {
        case '\0':
            return;
        case '\n':
            fputs(is_attribute ? "&#10;" : "\n", stdout);
            break;
        case '&':
            fputs("&amp;", stdout);
            break;
        case '"':
            fputs("&quot;", stdout);
            break;
        default:
            fputs(text[length] == '<' ? "&lt;" : "&gt;", stdout);
        }
        length++;
    }
}

static void print_attribute(const char *name, const char *value)
{
    printf(" %s=\"", name);
    print_escaped(value, true);
    putchar('"');
}

static void print_counts(suite s)
{
    size_t tests = 0, failures = 0;
    ASSAY_EACH (finding, s) {
        size_t issues = finding->report->n_issues;
        size_t failed = finding->case_name ? issues > 0 : issues;
        tests += ASSAY_MAX(failed, 1);
        failures += failed;
    }
    printf(" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n", tests, failures);
}

static void print_test(assay_cli *cli, const assay_finding *finding, const char *name,
                       Assay__V1__Issue *const *issues, size_t count)
{
    fputs("    <testcase", stdout);
    print_attribute("classname", finding->file);
    print_attribute("name", name);
    print_attribute("file", finding->file);
    if (count == 0) {
        puts("/>");
        return;
    }
    printf(" line=\"%d\">\n      <failure", assay_position_start(issues[0]->span).line);
    print_attribute("type", issues[0]->code);
    print_attribute("message", issues[0]->message);
    putchar('>');
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "\n" : "", stdout);
        print_escaped(assay_finding_describe(cli->arena, finding, issues[i]), false);
    }
    puts("</failure>\n    </testcase>");
}

static void print_tests(assay_cli *cli, const assay_finding *finding)
{
    const Assay__V1__DocumentReport *report = finding->report;
    if (finding->case_name || report->n_issues == 0) {
        print_test(cli, finding, finding->case_name ? finding->case_name : finding->file,
                   report->issues, report->n_issues);
        return;
    }
    assay_map names = {0};
    for (size_t i = 0; i < report->n_issues; i++) {
        const Assay__V1__Issue *issue = report->issues[i];
        Assay__V1__Position at = assay_position_start(issue->span);
        char *name = assay_format(cli->arena, "%s at %d:%d", issue->code, at.line, at.column);
        if (assay_map_put(cli->arena, &names, assay_str_of(name), name))
            name = assay_format(cli->arena, "%s (issue %zu)", name, i + 1);
        print_test(cli, finding, name, &report->issues[i], 1);
    }
}

static void print_suite(assay_cli *cli, const char *file, suite s)
{
    fputs("  <testsuite", stdout);
    print_attribute("name", file);
    print_counts(s);
    ASSAY_EACH (finding, s)
        print_tests(cli, finding);
    puts("  </testsuite>");
}

void assay_findings_print_junit(assay_cli *cli, const assay_findings *findings)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"assay\"", stdout);
    print_counts((suite){findings->all.items, findings->all.count});
    suite s = {findings->all.items, 0};
    ASSAY_EACH (finding, findings->all) {
        s.count++;
        if (finding + 1 == findings->all.items + findings->all.count ||
            finding[1].file != finding->file) {
            print_suite(cli, finding->file, s);
            s = (suite){finding + 1, 0};
        }
    }
    puts("</testsuites>");
}

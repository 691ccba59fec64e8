/* Breaking changes as issues, for the formats that only know those. */
#include "client/cli/changes_print.h"
#include "core/diag/code.h"
#include "core/diag/path.h"
#include "server/wire/message.h"

typedef ASSAY_VEC(Assay__V1__Issue *) issue_list;

/* Of the last step that computes the column, or else the start of the file. */
static void locate(assay_arena *arena, const assay_change *change, Assay__V1__Issue *out)
{
    static Assay__V1__Position start = {PROTOBUF_C_MESSAGE_INIT(&assay__v1__position__descriptor),
                                        .line = 1, .column = 1, .utf16_column = 1};
    static Assay__V1__Span top = {PROTOBUF_C_MESSAGE_INIT(&assay__v1__span__descriptor), &start,
                                  &start};
    out->path = change->product->resource->name;
    out->span = &top;
    if (!change->new)
        return;
    assay_path resource = assay_path_key(NULL, ASSAY_STR("resources"), assay_str_of(out->path));
    assay_path compute =
        assay_path_key(NULL, ASSAY_STR("compute"), assay_str_of(change->new->name));
    const Assay__V1__DocumentReport *report = change->product->report;
    for (size_t i = 0; i < report->n_expressions; i++) {
        assay_str path = assay_str_of(report->expressions[i]->path);
        if (assay_str_starts_with(path, assay_path_text(arena, &resource)) &&
            assay_str_ends_with(path, assay_path_text(arena, &compute))) {
            out->path = report->expressions[i]->path;
            out->span = report->expressions[i]->span;
        }
    }
}

static Assay__V1__Issue *issue_of(assay_cli *cli, const assay_change *change)
{
    Assay__V1__Issue *issue = assay_message_new(cli->arena, &assay__v1__issue__descriptor);
    issue->code = assay_message_string(assay_codes[ASSAY_BREAKING_CHANGE].name);
    issue->message =
        assay_format(cli->arena, "%s: %s", assay_cli_quote(cli, change->product->resource->name),
                     assay_change_describe(cli, change));
    locate(cli->arena, change, issue);
    return issue;
}

/* Takes the file's issues out of the map. A file that has any of its own has no changes. */
static void add_file(assay_cli *cli, assay_findings *out, assay_finding finding, assay_map *by_file)
{
    const issue_list *issues = assay_map_put(cli->arena, by_file, assay_str_of(finding.file), NULL);
    if (issues) {
        Assay__V1__DocumentReport *report =
            assay_message_new(cli->arena, &assay__v1__document_report__descriptor);
        report->n_issues = issues->count;
        report->issues = issues->items;
        finding.report = report;
    }
    out->checked++;
    assay_findings_push(cli, out, finding);
}

assay_findings assay_changes_as_findings(assay_cli *cli, assay_changes changes,
                                         const assay_findings *findings)
{
    assay_map by_file = {0};
    ASSAY_EACH (change, changes) {
        if (!change->is_breaking)
            continue;
        assay_str file = assay_str_of(change->product->file);
        issue_list *issues = assay_map_get(&by_file, file);
        if (!issues)
            assay_map_put(cli->arena, &by_file, file, issues = ASSAY_NEW(cli->arena, issue_list));
        ASSAY_PUSH(cli->arena, *issues, issue_of(cli, change));
    }
    assay_findings out = {0};
    ASSAY_EACH (finding, findings->all)
        add_file(cli, &out, *finding, &by_file);
    ASSAY_EACH (change, changes) /* Those that are left are in files of the old version. */
        if (assay_map_get(&by_file, assay_str_of(change->product->file)))
            add_file(cli, &out, (assay_finding){.file = change->product->file}, &by_file);
    return out;
}

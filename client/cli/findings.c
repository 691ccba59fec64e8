/* Gathering what the calls of a command found. */
#include "client/cli/findings.h"

#include "server/rpc/call.h"

void assay_findings_add(assay_cli *cli, assay_findings *findings, const char *file,
                        const Assay__V1__Document *document,
                        const Assay__V1__DocumentReport *report)
{
    findings->checked++;
    if (!findings->of_call)
        findings->of_call = ASSAY_NEW(cli->arena, assay_map);
    assay_str text = {(char *)document->data.data, document->data.len};
    assay_finding *finding = ASSAY_NEW(cli->arena, assay_finding);
    *finding = (assay_finding){file, text, report, findings->of_call};
    assay_map_put(cli->arena, findings->of_call, assay_str_of(report->name), finding);
    if (report->n_issues)
        ASSAY_PUSH(cli->arena, findings->faulty, *finding);
}

assay_finding assay_finding_other(const assay_finding *finding, const char *name)
{
    if (!*name)
        return *finding;
    const assay_finding *other =
        finding->others ? assay_map_get(finding->others, assay_str_of(name)) : NULL;
    return other ? *other : (assay_finding){.file = name};
}

assay_exit assay_findings_end(assay_findings *findings, bool is_done)
{
    ASSAY_EACH (reply, findings->replies)
        assay_client_free_reply(*reply);
    ASSAY_EACH (call, findings->calls)
        assay_call_free(*call);
    if (!is_done)
        return ASSAY_EXIT_FAILED;
    return findings->faulty.count ? ASSAY_EXIT_ISSUES : ASSAY_EXIT_VALID;
}

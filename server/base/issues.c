/* Lays issues out as a compiler would. */
#include "server/base/issues.h"

#include "core/base/buf.h"

enum {
    TAIL_BYTES = 32 /* Kept free for the count of those left out. */
};

bool assay_fail_with_issues(assay_error *error, assay_error_code code, const char *name,
                            assay_str text, assay_diag *diag)
{
    assay_locator locator = {.arena = diag->arena, .text = text};
    assay_buf lines = {.arena = diag->arena};
    assay_diag_sort(diag);
    for (size_t i = 0; i < diag->issues.count; i++) {
        const assay_issue *issue = diag->issues.items[i];
        assay_position at = assay_locate(&locator, issue->span.start);
        size_t before = lines.count;
        assay_buf_printf(&lines, "%s%s:%u:%u: ", i ? "\n" : "", name, at.line, at.column);
        if (issue->code ==
            ASSAY_TRANSFORM_REGISTRATION_ERROR) /* The one code that no report has. */
            assay_buf_printf(&lines, "%s: ", assay_codes[issue->code].name);
        assay_buf_add_text(&lines, assay_issue_sentence(diag->arena, issue));
        if (i && lines.count > sizeof error->message - TAIL_BYTES) {
            lines.count = before;
            assay_buf_printf(&lines, "\nand %zu more", diag->issues.count - i);
            break;
        }
    }
    return assay_fail(error, code, "%s", assay_buf_str(&lines).ptr);
}

/* Recording issues. */
#include "core/diag/diag.h"

#include "core/base/buf.h"

#include <stdlib.h>

enum {
    MAX_NAMES_COMPARED = 50000
};

static assay_issue *add_issue(assay_diag *diag, assay_code code, assay_str path, assay_span span,
                              const char *message)
{
    assay_issue *issue = ASSAY_NEW(diag->arena, assay_issue);
    *issue = (assay_issue){.code = code, .path = path.ptr, .span = span, .message = message};
    ASSAY_PUSH(diag->arena, diag->issues, issue);
    return issue;
}

assay_issue *assay_report(assay_diag *diag, assay_code code, assay_path *path, assay_span span,
                          const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = assay_vformat(diag->arena, format, args);
    va_end(args);
    return add_issue(diag, code, assay_path_text(diag->arena, path), span, message);
}

assay_issue *assay_report_at(assay_diag *diag, assay_code code, assay_str path, assay_span span,
                             const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = assay_vformat(diag->arena, format, args);
    va_end(args);
    return add_issue(diag, code, path, span, message);
}

void assay_diag_copy(assay_diag *diag, const assay_issue *issue)
{
    assay_issue *copy = ASSAY_NEW(diag->arena, assay_issue);
    *copy = *issue;
    const char **texts[] = {&copy->path, &copy->message,   &copy->detail,
                            &copy->fix,  &copy->edit.text, &copy->related.text};
    for (size_t i = 0; i < ASSAY_COUNT_OF(texts); i++)
        if (*texts[i])
            *texts[i] = assay_copy(diag->arena, assay_str_of(*texts[i])).ptr;
    ASSAY_PUSH(diag->arena, diag->issues, copy);
}

bool assay_diag_may_search(assay_diag *diag, size_t count)
{
    bool allowed = diag->names_compared < MAX_NAMES_COMPARED;
    diag->names_compared += count;
    return allowed;
}

typedef struct {
    uint64_t rank;
    assay_issue *issue;
} ranked;

static int compare_ranks(const void *a, const void *b)
{
    uint64_t x = ((const ranked *)a)->rank, y = ((const ranked *)b)->rank;
    return (x > y) - (x < y);
}

void assay_diag_sort(assay_diag *diag)
{
    size_t count = diag->issues.count;
    ranked *order = ASSAY_NEW_ARRAY(diag->arena, ranked, count);
    for (size_t i = 0; i < count; i++) {
        assay_issue *issue = diag->issues.items[i];
        order[i] = (ranked){(uint64_t)issue->span.start << 32 | i, issue};
    }
    qsort(order, count, sizeof *order, compare_ranks);
    for (size_t i = 0; i < count; i++)
        diag->issues.items[i] = order[i].issue;
}

const char *assay_issue_sentence(assay_arena *arena, const assay_issue *issue)
{
    if (!issue->detail && !issue->fix)
        return issue->message;
    assay_buf text = {.arena = arena};
    assay_buf_add_text(&text, issue->message);
    assay_buf_add_char(&text, '.');
    const char *rest[] = {issue->detail, issue->fix};
    for (size_t i = 0; i < ASSAY_COUNT_OF(rest); i++) {
        if (rest[i])
            assay_buf_add_char(&text, ' ');
        assay_buf_add_text(&text, rest[i]);
    }
    return assay_buf_str(&text).ptr;
}

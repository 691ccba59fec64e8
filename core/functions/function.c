/* Questions about signatures. */
#include "core/functions/function.h"

#include "core/base/buf.h"

const assay_function *assay_function_find(assay_functions functions, assay_str name)
{
    ASSAY_EACH (function, functions)
        if (function->name.len == name.len && function->name.ptr[0] == name.ptr[0] &&
            assay_str_equal(function->name, name))
            return function;
    return NULL;
}

size_t assay_function_param_count(const assay_function *function)
{
    size_t count = 0;
    while (count < ASSAY_MAX_PARAMS && function->params[count].name)
        count++;
    return count;
}

bool assay_function_takes(const assay_function *function, assay_kind kind)
{
    for (size_t i = 0; i < assay_function_param_count(function); i++) {
        const assay_param *param = &function->params[i];
        if (!assay_param_is_literal(param) && assay_domain_has(param->domain, kind))
            return true;
    }
    return false;
}

const char *assay_function_usage(assay_arena *arena, const assay_function *function)
{
    static const char *const suffixes[] = {
        [ASSAY_ONCE] = "", [ASSAY_OPTIONAL] = "?", [ASSAY_VARIADIC] = "..."};
    assay_buf usage = {.arena = arena};
    assay_buf_add(&usage, function->name);
    for (size_t i = 0; i < assay_function_param_count(function); i++)
        assay_buf_printf(&usage, "%s%s%s", i ? ", " : "(", function->params[i].name,
                         suffixes[function->params[i].repeat]);
    assay_buf_add_char(&usage, ')');
    return assay_buf_str(&usage).ptr;
}

bool assay_domain_has(const assay_domain *domain, assay_kind kind)
{
    for (const assay_kind *k = domain->kinds; *k != ASSAY_NO_KIND; k++)
        if (*k == kind)
            return true;
    return domain->kinds[0] == ASSAY_NO_KIND;
}

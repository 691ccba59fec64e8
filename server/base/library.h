/* Libraries that are loaded on first use, because most processes never need them. */
#ifndef ASSAY_LIBRARY_H
#define ASSAY_LIBRARY_H

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

/* Sets a function pointer, to which ISO C has no cast from dlsym's result. */
static inline bool assay_library_find(void *library, const char *name, void *function_out)
{
    void *symbol = dlsym(library, name);
    memcpy(function_out, &symbol, sizeof symbol);
    return symbol != NULL;
}

#endif

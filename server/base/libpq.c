/* Finding libpq's functions. */
#include "server/base/libpq.h"

#include "server/base/library.h"

#include <pthread.h>
#include <stdio.h>

assay_pq_api assay_pq;
static char fault[256];

static void load(void)
{
    void *library = dlopen("libpq.so.5", RTLD_NOW | RTLD_LOCAL);
    bool loaded = library != NULL;
#define X(name) loaded = loaded && assay_library_find(library, "PQ" #name, &assay_pq.name);
    ASSAY_PQ_FUNCTIONS(X)
#undef X
    if (!loaded)
        snprintf(fault, sizeof fault, "libpq cannot be loaded (%s)", dlerror());
}

const char *assay_pq_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return *fault ? fault : NULL;
}

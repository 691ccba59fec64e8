/* The limits on a definition. Each is far above real use; docs/api.md lists them. */
#ifndef ASSAY_LIMITS_H
#define ASSAY_LIMITS_H

enum {
    /* Bytes in one text or request. Spans are 32-bit offsets, so it must stay below 4 GiB. */
    ASSAY_MAX_BYTES = 16 << 20,

    /* Nested lists and maps. A call takes two levels, so this allows 250 nested calls, and it
     * bounds the stack of everything that walks a tree. */
    ASSAY_MAX_DEPTH = 512,

    /* Keys and values in one document, with every YAML alias counted as what it stands for. */
    ASSAY_MAX_VALUES = 2000000,

    /* All that one check allocates. Paths repeat their names, so an answer can be far larger than
     * its question. */
    ASSAY_MAX_MEMORY = 512 << 20,
};

#endif

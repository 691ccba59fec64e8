/* The protocol's framing: headers, an empty line, and as many bytes as Content-Length says. */
#ifndef ASSAY_LSP_FRAMES_H
#define ASSAY_LSP_FRAMES_H

#include "core/base/str.h"

enum {
    ASSAY_MAX_HEADER_BYTES = 8 << 10,
    ASSAY_MAX_FRAME_BYTES = 64 << 20, /* The largest text, with room for its escapes. */
};

/* What has been read and not yet taken. Starts zeroed. */
typedef struct {
    char *bytes;
    size_t start, end, capacity;
    size_t excess; /* What is still to come of a body that is too large. */
} assay_frames;

typedef enum {
    ASSAY_FRAME_WHOLE,
    ASSAY_FRAME_PENDING,
    ASSAY_FRAME_TOO_LARGE, /* It is passed over. */
    ASSAY_FRAME_BROKEN,    /* There is no telling where the next one starts. */
} assay_frame_status;

/* Reads once, and so may block. False at the end of the input. */
bool assay_frames_read(assay_frames *frames, int fd);

/* The body is valid until the next read, and the caller may change it. */
assay_frame_status assay_frames_take(assay_frames *frames, assay_str *body);

void assay_frames_free(assay_frames *frames);

/* False if the reader has left. */
bool assay_frame_write(int fd, assay_str body);

#endif

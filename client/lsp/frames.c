/* Cutting a stream into messages, wherever its reads happen to end. */
#include "client/lsp/frames.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    READ_BYTES = 64 << 10,
    MAX_LENGTH_DIGITS = 15,
};

bool assay_frames_read(assay_frames *frames, int fd)
{
    if (frames->start) {
        memmove(frames->bytes, frames->bytes + frames->start, frames->end -= frames->start);
        frames->start = 0;
    }
    if (frames->capacity - frames->end < READ_BYTES) {
        size_t capacity = 2 * frames->end + READ_BYTES;
        char *bytes = realloc(frames->bytes, capacity);
        if (!bytes)
            return false;
        frames->bytes = bytes;
        frames->capacity = capacity;
    }
    ssize_t count = read(fd, frames->bytes + frames->end, frames->capacity - frames->end);
    if (count > 0)
        frames->end += (size_t)count;
    return count > 0 || (count < 0 && (errno == EINTR || errno == EAGAIN));
}

/* Each line of `headers` ends in a line feed. */
static bool find_length(assay_str headers, size_t *out)
{
    const assay_str name = ASSAY_STR("Content-Length:");
    while (headers.len) {
        const char *end = memchr(headers.ptr, '\n', headers.len);
        assay_str line = {headers.ptr, (size_t)(end - headers.ptr)};
        headers = assay_str_from(headers, line.len + 1);
        if (line.len < name.len ||
            !assay_str_equal_ignoring_case((assay_str){line.ptr, name.len}, name))
            continue;
        assay_str rest = assay_str_trim(assay_str_from(line, name.len));
        assay_str digits = assay_str_take_digits(&rest);
        *out = strtoull(digits.ptr, NULL, 10);
        return digits.len && digits.len <= MAX_LENGTH_DIGITS && rest.len == 0;
    }
    return false;
}

assay_frame_status assay_frames_take(assay_frames *frames, assay_str *body)
{
    size_t passed = ASSAY_MIN(frames->excess, frames->end - frames->start), length;
    frames->excess -= passed;
    frames->start += passed;
    assay_str rest = {frames->bytes + frames->start, frames->end - frames->start};
    const assay_str gap = ASSAY_STR("\r\n\r\n");
    const char *end =
        memmem(rest.ptr, ASSAY_MIN(rest.len, ASSAY_MAX_HEADER_BYTES), gap.ptr, gap.len);
    if (!end)
        return rest.len < ASSAY_MAX_HEADER_BYTES ? ASSAY_FRAME_PENDING : ASSAY_FRAME_BROKEN;
    assay_str headers = {rest.ptr, (size_t)(end - rest.ptr) + gap.len};
    if (!find_length(headers, &length))
        return ASSAY_FRAME_BROKEN;
    if (length > ASSAY_MAX_FRAME_BYTES) {
        frames->excess = headers.len + length;
        return ASSAY_FRAME_TOO_LARGE;
    }
    if (rest.len - headers.len < length)
        return ASSAY_FRAME_PENDING;
    *body = (assay_str){rest.ptr + headers.len, length};
    frames->start += headers.len + length;
    return ASSAY_FRAME_WHOLE;
}

void assay_frames_free(assay_frames *frames)
{
    free(frames->bytes);
}

/* In one write if it can be, so that the reader wakes once. */
bool assay_frame_write(int fd, assay_str body)
{
    char header[64];
    int length = snprintf(header, sizeof header, "Content-Length: %zu\r\n\r\n", body.len);
    struct iovec parts[] = {{header, (size_t)length}, {(void *)body.ptr, body.len}};
    while (parts[1].iov_len) {
        ssize_t count = writev(fd, parts, ASSAY_COUNT_OF(parts));
        if (count < 0 && errno != EINTR && errno != EAGAIN)
            return false;
        if (count < 0)
            poll(&(struct pollfd){fd, .events = POLLOUT}, 1, -1);
        for (struct iovec *part = parts; count > 0 && part != parts + ASSAY_COUNT_OF(parts);
             part++) {
            size_t written = ASSAY_MIN((size_t)count, part->iov_len);
            *part = (struct iovec){(char *)part->iov_base + written, part->iov_len - written};
            count -= (ssize_t)written;
        }
    }
    return true;
}

/* The resolver library's base64. */
#include "server/wire/base64.h"

#include "core/base/buf.h"

#include <netinet/in.h>
#include <resolv.h>

assay_str assay_base64_encode(assay_arena *arena, assay_str bytes)
{
    size_t length = (bytes.len + 2) / 3 * 4;
    char *text = assay_alloc(arena, length + 1);
    b64_ntop((const unsigned char *)bytes.ptr, bytes.len, text, length + 1);
    return (assay_str){text, length};
}

bool assay_base64_decode(assay_arena *arena, assay_str text, assay_str *out)
{
    assay_buf standard = {.arena = arena};
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '\0')
            return false;
        assay_buf_add_char(&standard, (char)(c == '-' ? '+' : c == '_' ? '/' : c));
    }
    while (standard.count % 4)
        assay_buf_add_char(&standard, '=');
    unsigned char *bytes = assay_alloc(arena, standard.count);
    int length = b64_pton(assay_buf_str(&standard).ptr, bytes, standard.count);
    *out = (assay_str){(const char *)bytes, (size_t)length};
    return length >= 0;
}

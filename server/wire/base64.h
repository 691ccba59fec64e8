/* Base64, for bytes in JSON and for the text form of gRPC-Web. Call under a try of the arena. */
#ifndef ASSAY_BASE64_H
#define ASSAY_BASE64_H

#include "core/base/arena.h"

assay_str assay_base64_encode(assay_arena *arena, assay_str bytes);

/* Takes either alphabet, padded or not, as protobuf's JSON mapping asks. */
bool assay_base64_decode(assay_arena *arena, assay_str text, assay_str *out);

#endif

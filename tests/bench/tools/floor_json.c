/* The floor under Connect JSON: yajl alone reads a request and writes its reply. */
#include "tests/bench/tools/tool.h"

#include <err.h>
#include <stdlib.h>
#include <yajl/yajl_gen.h>
#include <yajl/yajl_parse.h>
#include <yajl/yajl_tree.h>

static int skip_text(void *context, const unsigned char *text, size_t length)
{
    (void)context, (void)text, (void)length;
    return true;
}

static void read_request(assay_str request)
{
    /* yajl unescapes text only for a caller who asks to see it. */
    static const yajl_callbacks callbacks = {.yajl_string = skip_text, .yajl_map_key = skip_text};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, NULL);
    if (yajl_parse(parser, (const unsigned char *)request.ptr, request.len) != yajl_status_ok ||
        yajl_complete_parse(parser) != yajl_status_ok)
        errx(EXIT_FAILURE, "the request is not JSON");
    yajl_free(parser);
}

static void write_text(yajl_gen out, const char *text)
{
    yajl_gen_string(out, (const unsigned char *)text, strlen(text));
}

static void write_value(yajl_gen out, yajl_val value)
{
    switch (value->type) {
    case yajl_t_object:
        yajl_gen_map_open(out);
        for (size_t i = 0; i < value->u.object.len; i++) {
            write_text(out, value->u.object.keys[i]);
            write_value(out, value->u.object.values[i]);
        }
        yajl_gen_map_close(out);
        break;
    case yajl_t_array:
        yajl_gen_array_open(out);
        for (size_t i = 0; i < value->u.array.len; i++)
            write_value(out, value->u.array.values[i]);
        yajl_gen_array_close(out);
        break;
    case yajl_t_string:
        write_text(out, value->u.string);
        break;
    case yajl_t_number:
        yajl_gen_number(out, value->u.number.r, strlen(value->u.number.r));
        break;
    case yajl_t_true:
    case yajl_t_false:
        yajl_gen_bool(out, value->type == yajl_t_true);
        break;
    default:
        yajl_gen_null(out);
    }
}

static void write_reply(yajl_val tree, assay_str expected)
{
    yajl_gen out = yajl_gen_alloc(NULL);
    write_value(out, tree);
    const unsigned char *bytes;
    size_t length;
    yajl_gen_get_buf(out, &bytes, &length);
    if (!assay_str_equal((assay_str){(const char *)bytes, length}, expected))
        errx(EXIT_FAILURE, "yajl writes other bytes than the reply's");
    yajl_gen_free(out);
}

const char assay_tool_usage[] = "REQUEST_FILE REPLY_FILE SECONDS";

void assay_tool_run(assay_arena *arena, char **args)
{
    assay_str request = assay_tool_file(arena, args[0]);
    assay_str reply = assay_tool_file(arena, args[1]);
    yajl_val tree = yajl_tree_parse(reply.ptr, NULL, 0);
    if (!tree)
        errx(EXIT_FAILURE, "the reply is not JSON");

    assay_meter meter = assay_meter_start(arena, 0, assay_tool_number(args[2]), SIZE_MAX);
    for (double began; assay_meter_begin_call(&meter, &began);) {
        read_request(request);
        write_reply(tree, reply);
        assay_meter_end_call(&meter, began);
    }
    assay_meter_report(&meter);
    yajl_tree_free(tree);
}

/* Members of a JSON object, a call each. */
#include "client/cli/json.h"

static void write_bytes(void *stream, const char *bytes, size_t count)
{
    fwrite_unlocked(bytes, 1, count, stream);
}

yajl_gen assay_put_begin(assay_cli *cli, FILE *stream)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    if (!json)
        assay_arena_fail(cli->arena);
    yajl_gen_config(json, yajl_gen_print_callback, write_bytes, stream);
    yajl_gen_config(json, yajl_gen_beautify, 1);
    yajl_gen_config(json, yajl_gen_indent_string, "  ");
    yajl_gen_map_open(json);
    return json;
}

void assay_put_end(yajl_gen json)
{
    yajl_gen_map_close(json);
    yajl_gen_free(json);
}

void assay_put_key(yajl_gen json, const char *key)
{
    yajl_gen_string(json, (const unsigned char *)key, strlen(key));
}

void assay_put_string(yajl_gen json, const char *key, const char *value)
{
    assay_put_key(json, key);
    assay_put_key(json, value);
}

void assay_put_integer(yajl_gen json, const char *key, long long value)
{
    assay_put_key(json, key);
    yajl_gen_integer(json, value);
}

void assay_put_bool(yajl_gen json, const char *key, bool value)
{
    assay_put_key(json, key);
    yajl_gen_bool(json, value);
}

/* The floor under checking a folder: reading each of its files, and taking its events from libyaml.
 * No tree is built. */
#include "tests/bench/tools/tool.h"

#include <err.h>
#include <glob.h>
#include <stdlib.h>
#include <yaml.h>

static void parse(const char *path)
{
    FILE *file = fopen(path, "rbe");
    yaml_parser_t parser;
    if (!file || !yaml_parser_initialize(&parser))
        err(EXIT_FAILURE, "cannot read %s", path);
    yaml_parser_set_input_file(&parser, file);
    for (yaml_event_type_t last = YAML_NO_EVENT; last != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event))
            errx(EXIT_FAILURE, "%s: %s", path, parser.problem);
        last = event.type;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    fclose(file);
}

const char assay_tool_usage[] = "PATTERN SECONDS";

void assay_tool_run(assay_arena *arena, char **args)
{
    glob_t paths;
    if (glob(args[0], 0, NULL, &paths) != 0)
        errx(EXIT_FAILURE, "no file matches %s", args[0]);
    assay_meter meter = assay_meter_start(arena, 0, assay_tool_number(args[1]), SIZE_MAX);
    for (double began; assay_meter_begin_call(&meter, &began);) {
        for (size_t i = 0; i < paths.gl_pathc; i++)
            parse(paths.gl_pathv[i]);
        assay_meter_end_call(&meter, began);
    }
    assay_meter_report(&meter);
    globfree(&paths);
}

/* The grammar once more, as a JSON Schema for clients. A property test holds the two together. */
#include "core/formats/steps/steps.h"

#include "core/base/buf.h"

/* Lets the schema be written without escaping its quotes. */
#define JSON(...) #__VA_ARGS__

/* clang-format off */
static const char template[] = JSON({
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "title": "Step definition",
    "type": "object",
    "required": ["version", "resources"],
    "additionalProperties": false,
    "properties": {
        "version": {"const": 1},
        "resources": {"type": "object", "minProperties": 1,
                      "additionalProperties": {"$ref": "#/$defs/resource"}}
    },
    "$defs": {
        "name": {"type": "string", "minLength": 1},
        "columns": {"type": "object", "minProperties": 1,
                    "propertyNames": {"$ref": "#/$defs/name"}},
        "resource": {
            "type": "object",
            "required": ["steps"],
            "additionalProperties": false,
            "properties": {
                "steps": {"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/step"}}
            }
        },
        "step": {
            "type": "object",
            "additionalProperties": false,
            "oneOf": [{"required": ["rename"]}, {"required": ["drop"]}, {"required": ["compute"]}],
            "dependentRequired": {"where": ["compute"]},
            "properties": {
                "rename": {"$ref": "#/$defs/columns",
                           "additionalProperties": {"$ref": "#/$defs/name"}},
                "drop": {"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/name"}},
                "compute": {"$ref": "#/$defs/columns",
                            "additionalProperties": {"$ref": "#/$defs/expression"}},
                "where": {"$ref": "#/$defs/expression"}
            }
        },
        "arguments": {
            "if": {"type": "array"},
            "then": {"minItems": 1, "items": {"$ref": "#/$defs/expression"}},
            "else": {"$ref": "#/$defs/expression"}
        },
        "expression": {
            "type": ["string", "number", "boolean", "object"],
            "minProperties": 1,
            "maxProperties": 1,
            "propertyNames": {"enum": ["col"%s]},
            "properties": {"col": {"$ref": "#/$defs/name"}},
            "additionalProperties": {"$ref": "#/$defs/arguments"}
        }
    }
});
/* clang-format on */

const char *assay_steps_json_schema(assay_arena *arena)
{
    assay_functions functions = assay_steps_functions();
    assay_buf names = {.arena = arena};
    ASSAY_EACH (function, functions)
        assay_buf_printf(&names, ", \"%s\"", function->name.ptr);
    return assay_format(arena, template, assay_buf_str(&names).ptr);
}

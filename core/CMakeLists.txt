# The compiler: bytes and schemas in, results out.
pkg_check_modules(core_packages REQUIRED IMPORTED_TARGET libutf8proc yajl yaml-0.1)
pkg_check_modules(xxhash REQUIRED libxxhash)

add_library(assay_core STATIC
    base/arena.c
    base/buf.c
    base/closest.c
    base/map.c
    base/number.c
    base/utf8.c
    base/vec.c
    catalog/snapshot.c
    check.c
    diag/code.c
    diag/diag.c
    diag/path.c
    diag/position.c
    doc/builder.c
    doc/json.c
    doc/node.c
    doc/read.c
    doc/scalar.c
    doc/shape.c
    doc/yaml.c
    formats/steps/compile.c
    formats/steps/functions.c
    formats/steps/json_schema.c
    formats/steps/parse.c
    formats/steps/scope.c
    functions/function.c
    functions/operation.c
    functions/regex.c
    functions/regex_classes.c
    functions/regex_scanner.c
    plan/expr.c
    plan/literal.c
    plan/plan.c
    plan/typecheck.c
    types/type.c)
target_link_libraries(assay_core PUBLIC PkgConfig::core_packages m)

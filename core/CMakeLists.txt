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
    types/type.c)
target_link_libraries(assay_core PUBLIC PkgConfig::core_packages m)

# The compiler: bytes and schemas in, results out.
pkg_check_modules(core_packages REQUIRED IMPORTED_TARGET libutf8proc yajl yaml-0.1)
pkg_check_modules(xxhash REQUIRED libxxhash)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(assay_core STATIC ${sources})
target_link_libraries(assay_core PUBLIC PkgConfig::core_packages m)

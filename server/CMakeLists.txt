pkg_check_modules(service_packages REQUIRED IMPORTED_TARGET libpq libuv)

# The handlers and their sources, which know no transport. The client library embeds them too.
add_library(assay_service STATIC
    base/error.c
    base/file.c
    sources/description.c)
target_link_libraries(assay_service
    PUBLIC assay_core assay_protos PkgConfig::service_packages Threads::Threads)
add_subdirectory(sources/files)

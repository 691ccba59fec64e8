# The messages as C structs, and as the descriptors that gRPC reflection serves.
pkg_check_modules(protobuf_c REQUIRED IMPORTED_TARGET libprotobuf-c)
find_program(PROTOC protoc REQUIRED)

set(protos
    assay/v1/assay.proto
    grpc/health/v1/health.proto
    grpc/reflection/v1/reflection.proto
    ingestion/v1/ingestion.proto)
set(overlay google/protobuf/struct.proto)
set(out "${CMAKE_CURRENT_BINARY_DIR}")

list(TRANSFORM protos REPLACE "(.*)\\.proto" "${out}/\\1.pb-c.c" OUTPUT_VARIABLE sources)
list(APPEND sources "${out}/google/protobuf/struct.pb-c.c")
list(TRANSFORM sources REPLACE "\\.c$" ".h" OUTPUT_VARIABLE headers)
add_custom_command(
    OUTPUT ${sources} ${headers}
    COMMAND "${PROTOC}" -Ioverlay -I. "--c_out=${out}" ${protos} ${overlay}
    DEPENDS ${protos} overlay/${overlay}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    VERBATIM)

add_custom_command(
    OUTPUT "${out}/descriptors.c"
    COMMAND "${PROTOC}" -I. --include_imports "--descriptor_set_out=${out}/descriptors.pb" ${protos}
    COMMAND "${CMAKE_COMMAND}" -DNAME=assay_descriptors "-DINPUT=${out}/descriptors.pb"
            "-DOUTPUT=${out}/descriptors.c" -P embed.cmake
    DEPENDS ${protos} embed.cmake
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    VERBATIM)

add_library(assay_protos STATIC ${sources} "${out}/descriptors.c")
target_include_directories(assay_protos SYSTEM PUBLIC "${out}")
target_compile_options(assay_protos PRIVATE -w)
target_link_libraries(assay_protos PUBLIC PkgConfig::protobuf_c)

install(DIRECTORY assay ingestion DESTINATION "${CMAKE_INSTALL_DATADIR}/assay/protos")

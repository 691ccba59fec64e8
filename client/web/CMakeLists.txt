# The editor's files, bundled and then embedded as C arrays. deploy/setup.sh fetches node_modules.
find_program(NPM npm REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/* "${PROJECT_SOURCE_DIR}/protos/*.proto")
set(files index.html editor.js editor.css icon.svg)
set(out "${CMAKE_CURRENT_BINARY_DIR}")
set(embed "${PROJECT_SOURCE_DIR}/protos/embed.cmake")

list(TRANSFORM files PREPEND "${out}/" OUTPUT_VARIABLE bundle)
add_custom_command(
    OUTPUT ${bundle}
    COMMAND "${NPM}" run --silent generate
    COMMAND "${NPM}" run --silent bundle -- "--outdir=${out}"
    DEPENDS ${sources} package.json package-lock.json tsconfig.json
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Bundling the editor"
    VERBATIM)

add_library(assay_page STATIC)
foreach(file IN LISTS files)
    string(MAKE_C_IDENTIFIER "assay_${file}" name)
    add_custom_command(
        OUTPUT "${out}/${name}.c"
        COMMAND "${CMAKE_COMMAND}" -DNAME=${name} -DINPUT=${file} -DOUTPUT=${name}.c -P "${embed}"
        DEPENDS "${out}/${file}" "${embed}"
        VERBATIM)
    target_sources(assay_page PRIVATE "${out}/${name}.c")
endforeach()

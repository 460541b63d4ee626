# Puts the OpenAPI file and the console inside the binary.

set(openapi_file "${PROJECT_SOURCE_DIR}/docs/openapi.yaml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${openapi_file}")
file(READ "${openapi_file}" openapi_text)
file(CONFIGURE OUTPUT "${wire_output}/server/openapi.inc" CONTENT [[R"openapi(@openapi_text@)openapi"]] @ONLY)

if(NOT SLUICE_CONSOLE)
  return()
endif()

# The script runs at every build, and leaves the object alone unless the console has changed. Only
# the binary links it, so the unit tests need no Node.js.
find_program(NODE node REQUIRED)
get_filename_component(node_folder "${NODE}" DIRECTORY)
set(console_folder "${PROJECT_BINARY_DIR}/console")
add_custom_target(console
  COMMAND "${CMAKE_COMMAND}" -E env --modify "PATH=path_list_prepend:${node_folder}"
    "CXX=${CMAKE_CXX_COMPILER}" "${PROJECT_SOURCE_DIR}/tools/embed_console.sh" "${console_folder}"
  BYPRODUCTS "${console_folder}/files.o"
  COMMENT "Checking the console"
  VERBATIM)
target_sources(sluice PRIVATE "${console_folder}/files.o")

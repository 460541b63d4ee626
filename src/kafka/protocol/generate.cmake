# Turns messages.txt into a header for each API and the tables that describe them. It runs while
# CMake configures, so that editors and linters find the headers before anything is built. Files
# whose text is unchanged are left alone.

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(wire_table "${CMAKE_CURRENT_LIST_DIR}/messages.txt")
set(wire_tool "${PROJECT_SOURCE_DIR}/tools/generate_messages.py")
set(wire_output "${PROJECT_BINARY_DIR}/generated")
set(wire_layouts "${wire_output}/wire/layouts.cpp")

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${wire_table}" "${wire_tool}")
execute_process(COMMAND "${Python3_EXECUTABLE}" "${wire_tool}" "${wire_table}" "${wire_output}"
  COMMAND_ERROR_IS_FATAL ANY)
add_custom_target(wire_generated DEPENDS "${wire_layouts}")

target_sources(sluice_protocol PRIVATE "${wire_layouts}")
target_include_directories(sluice_protocol PUBLIC "${wire_output}")
# Its only code grows and frees vectors, which gains little from being optimized.
set_source_files_properties("${wire_layouts}" PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS "$<$<CONFIG:Release>:-Og>;-g0;-Wno-invalid-offsetof")

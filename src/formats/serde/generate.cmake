# Turns the definitions of the records in __consumer_offsets into tables, in the manner of
# wire/generate.cmake and into the same folder.

set(offsets_tool "${PROJECT_SOURCE_DIR}/tools/generate_records.py")
set(offsets_tables
  "${CMAKE_CURRENT_LIST_DIR}/consumer_offsets.txt"
  "${CMAKE_CURRENT_LIST_DIR}/consumer_offsets_other.txt")

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${offsets_tables} "${offsets_tool}")
execute_process(COMMAND "${Python3_EXECUTABLE}" -B "${offsets_tool}"
  "${wire_output}/serde/consumer_offsets.inc" ${offsets_tables} COMMAND_ERROR_IS_FATAL ANY)

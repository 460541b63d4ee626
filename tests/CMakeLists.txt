find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# One program for each library, linked with that library alone, so that it cannot reach upwards.
add_custom_target(unit_tests)
get_property(folders GLOBAL PROPERTY sluice_folders)
foreach(folder ${folders})
  sluice_library_name("${folder}" library)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  if(NOT sources)
    continue()
  endif()
  add_executable(test_${library} ${sources})
  target_include_directories(test_${library} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_definitions(test_${library} PRIVATE SLUICE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Test code is quicker to build than to optimize.
  target_compile_options(test_${library} PRIVATE -O0)
  if(library STREQUAL "base")
    target_precompile_headers(test_base PRIVATE ${sluice_standard_headers} <fstream> <random>
      <gmock/gmock.h>)
  elseif(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(test_${library} REUSE_FROM test_base)
  endif()
  target_link_libraries(test_${library} PRIVATE sluice_${library} GTest::gtest_main GTest::gmock)
  add_dependencies(unit_tests test_${library})
  if(SLUICE_SANITIZE)
    # Starting under a sanitizer takes longer than most tests do, so one process runs them all.
    add_test(NAME ${library}.all COMMAND test_${library} --gtest_brief=1)
  else()
    gtest_discover_tests(test_${library} TEST_PREFIX "${library}." DISCOVERY_MODE PRE_TEST)
  endif()
endforeach()

target_sources(test_indexer PRIVATE engine/scan/memory_source.cpp engine/scan/reading.cpp)

# This one shares Abseil's hash tables with libprotobuf. ASan changes their layout, and under UBSan
# GCC cannot compile them.
if(SLUICE_SANITIZE)
  set_source_files_properties(formats/protobuf/concealer_test.cpp PROPERTIES
    SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -fno-sanitize=all)
endif()

# One of these tests replaces `operator new`, and so does this part of TSan.
if(SLUICE_SANITIZE STREQUAL "thread" AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  target_link_options(test_chain PRIVATE -fno-sanitize-link-c++-runtime)
endif()

# Each tests/drivers/NAME.cpp is a small program, driver_NAME, that a Python test compares with a
# peer. A driver links the library that its name starts with.
file(GLOB drivers CONFIGURE_DEPENDS "drivers/*.cpp")
foreach(driver ${drivers})
  get_filename_component(name "${driver}" NAME_WE)
  string(REGEX MATCH "^[a-z]+" library "${name}")
  add_executable(driver_${name} "${driver}")
  target_compile_options(driver_${name} PRIVATE -O0)
  target_link_libraries(driver_${name} PRIVATE sluice_${library})
endforeach()

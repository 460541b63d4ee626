find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# The tests are a unity build unless a preset says otherwise.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  add_compile_options(${sluice_unity_options})
endif()

# One program for each library, linked with that library alone, so that it cannot reach upwards.
get_property(folders GLOBAL PROPERTY sluice_folders)
foreach(folder ${folders})
  sluice_library_name("${folder}" layer)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  if(NOT sources)
    continue()
  endif()
  add_executable(test_${layer} ${sources})
  target_include_directories(test_${layer} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_definitions(test_${layer} PRIVATE SLUICE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Test code is quicker to build than to optimize.
  target_compile_options(test_${layer} PRIVATE -O0)
  if(layer STREQUAL "base")
    target_precompile_headers(test_base PRIVATE ${sluice_standard_headers} <gmock/gmock.h>)
  elseif(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(test_${layer} REUSE_FROM test_base)
  endif()
  target_link_libraries(test_${layer} PRIVATE sluice_${layer} GTest::gtest_main GTest::gmock)
  gtest_discover_tests(test_${layer} TEST_PREFIX "${layer}." DISCOVERY_MODE PRE_TEST)
endforeach()

# This one shares Abseil's hash tables with libprotobuf. ASan changes their layout, and under UBSan
# GCC cannot compile them.
if(SLUICE_SANITIZE)
  set_source_files_properties(formats/protobuf/concealer_test.cpp PROPERTIES
    SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -fno-sanitize=all)
endif()

# Each tests/drivers/NAME.cpp is a small program, driver_NAME, that a Python test compares with a
# peer. A driver links the layer that its name starts with.
file(GLOB drivers CONFIGURE_DEPENDS "drivers/*.cpp")
foreach(driver ${drivers})
  get_filename_component(name "${driver}" NAME_WE)
  string(REGEX MATCH "^[a-z]+" layer "${name}")
  add_executable(driver_${name} "${driver}")
  target_compile_options(driver_${name} PRIVATE -O0)
  target_link_libraries(driver_${name} PRIVATE sluice_${layer})
endforeach()

cmake_minimum_required(VERSION 3.28)
project(sluice VERSION 0.1.0 LANGUAGES CXX)

option(SLUICE_TESTS "Build the unit tests and the benchmark programs" ON)
option(SLUICE_CONSOLE "Build the web console into the binary" ON)
set(SLUICE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/libraries.cmake)

add_subdirectory(src)
include(cmake/install.cmake)
if(SLUICE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

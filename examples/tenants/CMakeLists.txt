cmake_minimum_required(VERSION 3.28)
project(tenants LANGUAGES CXX)

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(sluice 0.1 REQUIRED)

add_library(tenants MODULE tenants.cpp)
target_link_libraries(tenants PRIVATE sluice::plugin)

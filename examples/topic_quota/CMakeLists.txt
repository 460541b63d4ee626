cmake_minimum_required(VERSION 3.28)
project(topic_quota LANGUAGES CXX)

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(sluice 0.1 REQUIRED COMPONENTS test_kit)

add_library(topic_quota MODULE topic_quota.cpp)
target_link_libraries(topic_quota PRIVATE sluice::plugin)

enable_testing()
add_executable(topic_quota_test topic_quota_test.cpp topic_quota.cpp)
target_link_libraries(topic_quota_test PRIVATE sluice::test_kit)
add_test(NAME topic_quota COMMAND topic_quota_test)

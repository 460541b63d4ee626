add_executable(sluice_floor floor.cpp)
target_link_libraries(sluice_floor PRIVATE sluice_client)

# What plug-ins need: symbols in the executable, and what `cmake --install` puts in place.

include(CMakePackageConfigHelpers)
# Not lib64, so that a package has one layout wherever it is built.
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where libraries are installed")
include(GNUInstallDirs)

# The layers that define what the public headers declare, each before those that it uses.
set(public_layers chain protocol base)
list(TRANSFORM public_layers PREPEND sluice_ OUTPUT_VARIABLE public_targets)

# The linker would leave out whatever only a plug-in uses.
list(JOIN public_targets "," whole_archives)
set(public_symbols "${CMAKE_CURRENT_LIST_DIR}/install_symbols.list")
target_link_options(sluice PRIVATE "LINKER:--dynamic-list=${public_symbols}")
set_target_properties(sluice PROPERTIES
  LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,${whole_archives}"
  LINK_DEPENDS "${public_symbols}")

# To change the search path on installing, CMake would pad it with empty entries, which the loader
# takes for the working directory.
set_target_properties(sluice PROPERTIES
  INSTALL_RPATH "${CMAKE_BUILD_RPATH}" BUILD_WITH_INSTALL_RPATH ON)

set(archive_dir "${CMAKE_INSTALL_LIBDIR}/sluice")
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/sluice")

install(TARGETS sluice)
install(TARGETS ${public_targets} ARCHIVE DESTINATION "${archive_dir}")
install(DIRECTORY include/sluice "${PROJECT_BINARY_DIR}/generated/sluice" TYPE INCLUDE)

configure_package_config_file(cmake/install_package.cmake.in package/sluice-config.cmake
  INSTALL_DESTINATION "${package_dir}"
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR archive_dir)
write_basic_package_version_file(package/sluice-config-version.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${package_dir}")

# The examples build against an installed package. This only gives linters their compile commands.
file(GLOB example_sources CONFIGURE_DEPENDS "examples/*/*.cpp")
add_library(examples OBJECT EXCLUDE_FROM_ALL ${example_sources})
target_include_directories(examples PRIVATE include "${PROJECT_BINARY_DIR}/generated")

# Language level, warnings and the tools that speed a build up.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# Designated initializers leave members out on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror)

# A unity build compiles a library's files together, so their private names must differ. GCC then
# takes the files for headers, and one file's locals for shadows of another's constants.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20)
set(sluice_unity_options -Wno-shadow -Wno-subobject-linkage)
if(CMAKE_UNITY_BUILD)
  add_compile_options(${sluice_unity_options})
endif()

if(SLUICE_SANITIZE)
  add_compile_options(-fsanitize=${SLUICE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SLUICE_SANITIZE})
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}" sloppiness=pch_defines,time_macros)
endif()

find_program(MOLD ld.mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

# Parsing the standard library takes longer than compiling most of our files, so it is done once.
set(sluice_standard_headers
  <algorithm> <array> <atomic> <chrono> <cmath> <condition_variable> <deque> <expected>
  <filesystem> <format> <functional> <future> <list> <map> <memory> <mutex> <optional> <ranges> <set>
  <span> <string> <string_view> <thread> <variant> <vector>)

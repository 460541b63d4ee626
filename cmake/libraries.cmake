# Third-party libraries. environment.yml lists the versions.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS url)
find_package(CLI11 CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(protobuf CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(simdutf CONFIG REQUIRED)
find_package(Snappy CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)

# Its CMake package insists on Boost, which the headers can do without.
find_path(msgpack_include msgpack.hpp REQUIRED)
add_library(msgpack-cxx INTERFACE IMPORTED)
target_include_directories(msgpack-cxx INTERFACE "${msgpack_include}")

find_path(quickjs_include quickjs/quickjs.h REQUIRED)
find_library(quickjs_library libquickjs.a PATH_SUFFIXES quickjs REQUIRED)
add_library(quickjs INTERFACE IMPORTED)
target_include_directories(quickjs INTERFACE "${quickjs_include}")
target_link_libraries(quickjs INTERFACE "${quickjs_library}" m Threads::Threads)

foreach(library rdkafka libcurl libdeflate libisal liblz4 libpcre2-8 libseccomp libsodium
    libutf8proc libzstd sqlite3)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()

# The binary finds its libraries where it was built against them, with nothing activated.
set(CMAKE_BUILD_RPATH "${rdkafka_LIBDIR}")

# A library is a folder. It may use the libraries after USES, and what those use. The folder
# `formats/avro` is the library `avro`, and `net/core` is `net`.
function(sluice_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "" "USES;LIBRARIES")
  sluice_library_name("${folder}" name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM library_USES PREPEND sluice_)
  add_library(sluice_${name} STATIC ${sources})
  target_include_directories(sluice_${name} PUBLIC
    "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(sluice_${name} PUBLIC ${library_USES} ${library_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY sluice_folders "${folder}")
  if(name STREQUAL "base")
    target_precompile_headers(sluice_base PRIVATE ${sluice_standard_headers})
  elseif(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(sluice_${name} REUSE_FROM sluice_base)
  endif()
endfunction()

function(sluice_library_name folder result)
  string(REGEX REPLACE "/core$" "" folder "${folder}")
  get_filename_component(name "${folder}" NAME)
  set(${result} "${name}" PARENT_SCOPE)
endfunction()

sluice_library(base/core LIBRARIES simdutf::simdutf Threads::Threads)
sluice_library(base/text USES base
  LIBRARIES hwy::hwy PkgConfig::libpcre2-8 PkgConfig::libutf8proc simdjson::simdjson)
sluice_library(base/json USES text LIBRARIES simdjson::simdjson)
sluice_library(base/logging USES text LIBRARIES spdlog::spdlog)

sluice_library(net/core USES base
  LIBRARIES Boost::headers OpenSSL::SSL PkgConfig::libcurl simdjson::simdjson ${CMAKE_DL_LIBS})
sluice_library(net/http USES net LIBRARIES Boost::headers Boost::url)

sluice_library(kafka/protocol USES base
  LIBRARIES PkgConfig::libdeflate PkgConfig::libisal PkgConfig::liblz4 PkgConfig::libzstd Snappy::snappy)
sluice_library(kafka/client USES net protocol LIBRARIES PkgConfig::rdkafka)
sluice_library(kafka/direct USES client)
sluice_library(kafka/rdkafka USES client)
sluice_library(kafka/connect USES direct rdkafka)

sluice_library(formats/schema USES json)
sluice_library(formats/avro USES protocol schema)
sluice_library(formats/protobuf USES protocol schema LIBRARIES protobuf::libprotobuf)
sluice_library(formats/jsonschema USES schema)
sluice_library(formats/registry USES net schema)
sluice_library(formats/serde USES avro jsonschema protobuf registry LIBRARIES msgpack-cxx)
sluice_library(formats/export USES client schema)

sluice_library(engine/record USES serde)
sluice_library(engine/script USES record LIBRARIES quickjs PkgConfig::libseccomp)
sluice_library(engine/filter USES script)
sluice_library(engine/mask USES filter LIBRARIES OpenSSL::Crypto)
sluice_library(engine/spill USES net)
sluice_library(engine/aggregate USES filter spill)
sluice_library(engine/query USES aggregate client)
sluice_library(engine/index USES client filter LIBRARIES hwy::hwy_contrib)
sluice_library(engine/scan USES index mask query)
sluice_library(engine/indexer USES scan)
sluice_library(engine/output USES export scan)
sluice_library(engine/produce USES export record spill)

sluice_library(access USES json)

sluice_library(server/store USES access filter LIBRARIES PkgConfig::libsodium PkgConfig::sqlite3)
sluice_library(server/api USES connect http indexer logging output produce store
  LIBRARIES prometheus-cpp::core)

sluice_library(proxy/chain USES protocol)
sluice_library(proxy/policies USES access chain logging mask query)
sluice_library(proxy/runtime USES http policies LIBRARIES prometheus-cpp::core ${CMAKE_DL_LIBS})

sluice_library(app/config USES api runtime LIBRARIES yaml-cpp::yaml-cpp)
sluice_library(app/cli USES config LIBRARIES CLI11::CLI11)

# Highway includes these files again for each instruction set.
set_source_files_properties(base/json/outline_walk.cpp base/text/probe_scanner.cpp
                            engine/index/word_edges.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

include(kafka/protocol/generate.cmake)
include(formats/serde/generate.cmake)

target_compile_definitions(sluice_base PUBLIC SLUICE_VERSION="${PROJECT_VERSION}")

add_executable(sluice app/cli/main.cpp)
target_link_libraries(sluice PRIVATE sluice_cli)
# The loader looks for each symbol in every library in turn, and Abseil alone is 80 of those. So the
# ones that define the most come first, and those that only other libraries use come last.
target_link_options(sluice PRIVATE "LINKER:--as-needed" -lstdc++)

include(server/api/embed.cmake)

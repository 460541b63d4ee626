# A layer is a folder and a static library. It may use the layers after USES, and what those use.
function(sluice_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM layer_USES PREPEND sluice_)
  add_library(sluice_${name} STATIC ${sources})
  target_include_directories(sluice_${name} PUBLIC
    "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(sluice_${name} PUBLIC ${layer_USES} ${layer_LIBRARIES})
  if(name STREQUAL "base")
    target_precompile_headers(sluice_base PRIVATE ${sluice_standard_headers})
  elseif(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(sluice_${name} REUSE_FROM sluice_base)
  endif()
endfunction()

sluice_layer(base LIBRARIES Threads::Threads)
sluice_layer(net USES base
  LIBRARIES Boost::headers OpenSSL::SSL PkgConfig::libcurl simdjson::simdjson ${CMAKE_DL_LIBS})
sluice_layer(wire USES base
  LIBRARIES PkgConfig::libdeflate PkgConfig::libisal PkgConfig::liblz4 PkgConfig::libzstd Snappy::snappy)
sluice_layer(text USES base
  LIBRARIES hwy::hwy PkgConfig::libpcre2-8 PkgConfig::libutf8proc simdjson::simdjson)
sluice_layer(json USES text LIBRARIES simdjson::simdjson)
sluice_layer(codec USES json)
sluice_layer(avro USES codec wire)
sluice_layer(proto USES codec wire LIBRARIES protobuf::libprotobuf)
sluice_layer(jsonschema USES codec)
sluice_layer(registry USES codec net)
sluice_layer(serde USES avro proto jsonschema registry wire LIBRARIES msgpack-cxx)
sluice_layer(record USES serde)
sluice_layer(script USES record LIBRARIES quickjs PkgConfig::libseccomp)
sluice_layer(filter USES record script)
sluice_layer(policy USES filter LIBRARIES OpenSSL::Crypto)
sluice_layer(client USES net registry wire LIBRARIES PkgConfig::rdkafka)
sluice_layer(scan USES client policy)
sluice_layer(produce USES scan)
sluice_layer(output USES produce)
sluice_layer(logging USES text LIBRARIES spdlog::spdlog)
sluice_layer(http USES net LIBRARIES Boost::headers Boost::url)
sluice_layer(store USES policy LIBRARIES PkgConfig::libsodium PkgConfig::sqlite3)
sluice_layer(server USES http logging output store LIBRARIES prometheus-cpp::core)
sluice_layer(chain USES wire)
sluice_layer(proxy USES chain client http logging policy
  LIBRARIES prometheus-cpp::core ${CMAKE_DL_LIBS})
sluice_layer(config USES proxy server LIBRARIES yaml-cpp::yaml-cpp)
sluice_layer(cli USES config LIBRARIES CLI11::CLI11)

# Highway includes this file again for each instruction set.
set_source_files_properties(text/sieve.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

include(wire/generate.cmake)
include(serde/generate.cmake)

target_compile_definitions(sluice_base PUBLIC SLUICE_VERSION="${PROJECT_VERSION}")

add_executable(sluice cli/main.cpp)
target_link_libraries(sluice PRIVATE sluice_cli)

include(server/embed.cmake)

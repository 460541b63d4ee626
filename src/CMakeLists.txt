# A layer is a folder and a static library. It may use the layers after USES, and what those use.
function(sluice_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM layer_USES PREPEND sluice_)
  add_library(sluice_${name} STATIC ${sources})
  target_include_directories(sluice_${name} PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(sluice_${name} PUBLIC ${layer_USES} ${layer_LIBRARIES})
  if(name STREQUAL "base")
    target_precompile_headers(sluice_base PRIVATE ${sluice_standard_headers})
  elseif(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(sluice_${name} REUSE_FROM sluice_base)
  endif()
endfunction()

sluice_layer(base LIBRARIES Threads::Threads)
sluice_layer(net USES base LIBRARIES OpenSSL::SSL PkgConfig::libcurl simdjson::simdjson)
sluice_layer(wire USES base
  LIBRARIES PkgConfig::libdeflate PkgConfig::libisal PkgConfig::liblz4 PkgConfig::libzstd Snappy::snappy)
sluice_layer(text USES base
  LIBRARIES hwy::hwy PkgConfig::libpcre2-8 PkgConfig::libutf8proc simdjson::simdjson)
sluice_layer(json USES text LIBRARIES simdjson::simdjson)
sluice_layer(serde USES json wire)
sluice_layer(record USES serde)
sluice_layer(filter USES record)
sluice_layer(client USES net wire LIBRARIES PkgConfig::rdkafka)
sluice_layer(scan USES client filter)
sluice_layer(config USES scan LIBRARIES yaml-cpp::yaml-cpp)
sluice_layer(cli USES config LIBRARIES CLI11::CLI11)

include(wire/generate.cmake)

target_compile_definitions(sluice_base PUBLIC SLUICE_VERSION="${PROJECT_VERSION}")

add_executable(sluice cli/main.cpp)
target_link_libraries(sluice PRIVATE sluice_cli)

# Each NAME.cpp is a libFuzzer program, fuzz_NAME, in the preset `fuzz`. In any other preset nothing
# here is built, and the targets only give linters their compile commands.

# A target links whole layers only where they are small, and otherwise takes the SOURCES it needs.
function(sluice_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "USES;SOURCES;LIBRARIES")
  list(TRANSFORM fuzzer_USES PREPEND sluice_)
  list(TRANSFORM fuzzer_SOURCES PREPEND "${PROJECT_SOURCE_DIR}/src/")
  if(SLUICE_FUZZ)
    add_executable(fuzz_${name} ${name}.cpp ${fuzzer_SOURCES})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_precompile_headers(fuzz_${name} REUSE_FROM sluice_base)
  else()
    add_library(fuzz_${name} OBJECT EXCLUDE_FROM_ALL ${name}.cpp)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ${fuzzer_USES} ${fuzzer_LIBRARIES})
endfunction()

sluice_fuzzer(avro USES avro)
sluice_fuzzer(batches USES protocol)
file(GLOB operators CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/src"
  "${PROJECT_SOURCE_DIR}/src/engine/filter/operators/*.cpp")
sluice_fuzzer(conditions USES json SOURCES engine/filter/condition.cpp ${operators})
sluice_fuzzer(cursors USES protocol SOURCES engine/query/cursor.cpp)
sluice_fuzzer(frames USES protocol SOURCES proxy/chain/frame.cpp proxy/runtime/framer.cpp)
sluice_fuzzer(json USES schema SOURCES engine/mask/splicer.cpp)
sluice_fuzzer(jsonpath USES json SOURCES engine/mask/field_path.cpp)
sluice_fuzzer(jsonschema USES jsonschema)
sluice_fuzzer(key_stores USES base LIBRARIES OpenSSL::SSL
  SOURCES net/core/jks.cpp net/core/key_store.cpp net/core/openssl.cpp net/core/pkcs12.cpp)
sluice_fuzzer(lines USES json SOURCES engine/produce/documents.cpp engine/produce/csv_row.cpp engine/produce/line_reader.cpp)
sluice_fuzzer(properties USES base LIBRARIES PkgConfig::rdkafka
  SOURCES kafka/client/jaas.cpp kafka/client/properties.cpp kafka/client/properties_names.cpp)
sluice_fuzzer(protobuf USES protobuf SOURCES formats/serde/protobuf_raw.cpp formats/serde/serde.cpp)
sluice_fuzzer(serdes USES schema protocol LIBRARIES msgpack-cxx
  SOURCES formats/serde/consumer_offsets.cpp formats/serde/hex.cpp formats/serde/msgpack.cpp formats/serde/msgpack_edit.cpp
    formats/serde/serde.cpp)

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
sluice_fuzzer(batches USES wire)
sluice_fuzzer(conditions USES json SOURCES filter/comparison.cpp filter/condition.cpp)
sluice_fuzzer(cursors USES wire SOURCES scan/cursor.cpp)
sluice_fuzzer(frames USES wire SOURCES chain/frame.cpp proxy/framer.cpp)
sluice_fuzzer(json USES codec SOURCES policy/splicer.cpp)
sluice_fuzzer(jsonpath USES json SOURCES policy/field_path.cpp)
sluice_fuzzer(jsonschema USES jsonschema)
sluice_fuzzer(key_stores USES base LIBRARIES OpenSSL::SSL
  SOURCES net/jks.cpp net/key_store.cpp net/openssl.cpp net/pkcs12.cpp)
sluice_fuzzer(lines USES text SOURCES produce/csv_row.cpp produce/line_reader.cpp)
sluice_fuzzer(properties USES base LIBRARIES PkgConfig::rdkafka
  SOURCES client/jaas.cpp client/properties.cpp client/properties_names.cpp)
sluice_fuzzer(protobuf USES proto SOURCES serde/protobuf_raw.cpp serde/serde.cpp)
sluice_fuzzer(serdes USES codec wire LIBRARIES msgpack-cxx
  SOURCES serde/consumer_offsets.cpp serde/hex.cpp serde/msgpack.cpp serde/msgpack_edit.cpp
    serde/serde.cpp serde/uuid.cpp)

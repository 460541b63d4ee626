// Avro. After an `s` come a schema, a zero byte and its data. Any other first byte is followed by
// data for the schema below.

#include "formats/avro/avro.h"

#include "codecs.h"

namespace sluice::fuzz {
namespace {

/// Each element is any one type, so that a few bytes reach each.
constexpr std::string_view everything = R"({"type":"record","name":"All","fields":[
  {"name":"items","type":{"type":"array","items":["null","boolean","int","long","float","double",
    "string","bytes","All",
    {"type":"map","values":["null","string","All"]},
    {"type":"array","items":"null"},
    {"type":"enum","name":"Tree","symbols":["OAK","ASH"]},
    {"type":"fixed","name":"Pair","size":2},
    {"type":"fixed","name":"Span","size":12,"logicalType":"duration"},
    {"type":"fixed","name":"Id","size":16,"logicalType":"uuid"},
    {"type":"fixed","name":"Sum","size":9,"logicalType":"decimal","precision":20,"scale":3},
    {"type":"record","name":"Empty","fields":[]},
    {"type":"record","name":"Person","fields":[
      {"name":"name","type":"string"},{"name":"pin","type":["int","string"]},
      {"name":"tree","type":"Tree","default":"ASH"},{"name":"next","type":["null","Person"]}]},
    {"type":"record","name":"Times","fields":[
      {"name":"day","type":{"type":"int","logicalType":"date"}},
      {"name":"clock","type":{"type":"long","logicalType":"time-micros"}},
      {"name":"at","type":{"type":"long","logicalType":"timestamp-millis"}},
      {"name":"local","type":{"type":"long","logicalType":"local-timestamp-nanos"}}]},
    {"type":"record","name":"Money","fields":[
      {"name":"price","type":{"type":"bytes","logicalType":"decimal","precision":50,"scale":2}},
      {"name":"any","type":{"type":"bytes","logicalType":"big-decimal"}}]}]}}]})";

}  // namespace

void run(Bytes input) {
  if (take_byte(input) != 's') {
    static CodecCheck known(avro::compile({"all", std::string(everything)}).value());
    return known.check(input);
  }
  const auto codec = avro::compile({"schema", std::string(take_part(input))});
  if (codec) CodecCheck(*codec).check(input);
}

}  // namespace sluice::fuzz

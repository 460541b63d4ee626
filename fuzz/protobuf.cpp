// Protobuf. After an `s` come a schema, a zero byte and its data; after an `r`, a message with no
// schema. Any other first byte is followed by data for one of the schemas below.

#include "base/text/utf8.h"
#include "codecs.h"
#include "formats/protobuf/proto.h"
#include "formats/serde/protobuf_raw.h"

namespace sluice::fuzz {
namespace {

constexpr std::string_view modern = R"(syntax = "proto3";
import "google/protobuf/any.proto";
import "google/protobuf/duration.proto";
import "google/protobuf/field_mask.proto";
import "google/protobuf/struct.proto";
import "google/protobuf/timestamp.proto";
import "google/protobuf/wrappers.proto";
message All {
  enum Tree { OAK = 0; ASH = 1; }
  string name = 1; All next = 2; repeated All items = 3; repeated sint32 counts = 4;
  map<string, string> labels = 5; map<int64, All> children = 6; Tree tree = 7;
  oneof choice { string word = 8; All inner = 9; uint64 big = 10; }
  optional bytes blob = 11; double real = 12; repeated float reals = 13; repeated string names = 14;
  map<bool, Tree> flags = 15; sfixed64 fixed = 16; repeated Tree trees = 17;
}
message Known {
  google.protobuf.Any any = 1; google.protobuf.Duration span = 2;
  google.protobuf.FieldMask mask = 3; google.protobuf.Struct struct = 4;
  google.protobuf.Value value = 5; google.protobuf.Timestamp at = 6;
  google.protobuf.StringValue text = 7; repeated google.protobuf.Int64Value numbers = 8;
})";

constexpr std::string_view legacy = R"(syntax = "proto2";
message Old {
  enum Tree { OAK = 1; ASH = 2; }
  enum Wood { PINE = 0; }
  required string name = 1; optional Old next = 2; optional int32 count = 3 [default = 7];
  repeated group Part = 4 { optional string label = 1; required Tree kind = 2; }
  repeated Tree trees = 5 [packed = true]; map<string, Wood> woods = 6; optional Tree tree = 7;
  extensions 10 to 20;
}
extend Old { optional string remark = 10; })";

CodecCheck check_of(std::string_view schema) {
  return CodecCheck(protobuf::compile_indexed({"main.proto", std::string(schema)}).value());
}

void check_raw(Bytes bytes) {
  static serde::Scratch scratch;
  const auto decoded = serde::ProtobufRawSerde().decode({bytes}, scratch);
  require(decoded && (decoded->text ? text::is_utf8(*decoded->text) : !decoded->note.empty()));
}

}  // namespace

void run(Bytes input) {
  static CodecCheck modern_check = check_of(modern);
  static CodecCheck legacy_check = check_of(legacy);
  const unsigned kind = take_byte(input);
  if (kind == 'r') return check_raw(input);
  if (kind != 's') return (kind == '2' ? legacy_check : modern_check).check(input);
  const auto codec = protobuf::compile_indexed({"main.proto", std::string(take_part(input))});
  if (codec) CodecCheck(*codec).check(input);
}

}  // namespace sluice::fuzz

// Usage: driver_protobuf_codec FILE.proto MESSAGE [FOLDER...]
// Answers each line `decode BASE64` with `ok JSON` and each line `encode JSON` with `ok BASE64`, or
// else with `no` and the reason.

#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/base64.h"
#include "base/json/parser.h"
#include "formats/protobuf/proto.h"

namespace sluice::protobuf {
namespace {

std::string decode(schema::Decoder& decoder, std::string_view base64) {
  schema::Writer out;
  std::string note;
  if (!decoder.decode(base64_decode(base64).value_or(""), out, note)) return "no " + note;
  return "ok " + std::string(out.text());
}

std::string encode(const schema::Codec& codec, std::string_view text) {
  json::Parser parser;
  const auto root = parser.parse(text);
  if (!root || !*root) return "no JSON";
  std::string bytes;
  schema::Warnings warnings;
  const Result<> done = codec.encode(**root, bytes, warnings);
  return done ? "ok " + base64_encode(bytes) : "no " + done.error().message;
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() < 2) return 2;
  const auto codec = compile_file(arguments[0], arguments[1], std::span(arguments).subspan(2));
  if (!codec) {
    std::cout << codec.error().message << '\n';
    return 1;
  }
  const auto decoder = (*codec)->decoder({}, json::Projection::whole());
  for (std::string line; std::getline(std::cin, line);) {
    const std::string_view rest = std::string_view(line).substr(line.find(' ') + 1);
    std::cout << (line.starts_with("decode") ? decode(*decoder, rest) : encode(**codec, rest))
              << '\n';
  }
  return 0;
}

}  // namespace
}  // namespace sluice::protobuf

int main(int count, char** arguments) {
  return sluice::protobuf::run({arguments + 1, arguments + count});
}

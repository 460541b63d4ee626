#pragma once

#include <string>
#include <string_view>

#include "base/core/strings.h"
#include "base/json/parser.h"
#include "formats/protobuf/output.h"
#include "formats/protobuf/proto.h"
#include "support/expect.h"

namespace sluice::protobuf {

/// The bytes of `08 96 01`.
inline std::string hex(std::string_view digits) {
  std::string bytes;
  for (const std::string_view pair : split(digits, ' ')) {
    if (!pair.empty()) bytes += static_cast<char>(std::stoi(std::string(pair), nullptr, 16));
  }
  return bytes;
}

inline std::string sized(std::uint32_t number, std::string_view content) {
  std::string bytes;
  append_varint(bytes, make_tag(number, WireType::Sized));
  append_varint(bytes, content.size());
  return bytes.append(content);
}

/// The codec of one of the `.proto` files in this folder.
inline schema::CodecPtr sample(std::string_view stem, std::string_view message = {}) {
  return test::must(compile_file(
      formatted("{}/tests/formats/protobuf/{}.proto", SLUICE_SOURCE_DIR, stem), message, {}));
}

inline std::string proto3(std::string_view body) {
  return formatted("syntax = \"proto3\";\n{}", body);
}

inline schema::CodecPtr indexed(std::string_view body, std::string_view subject = {}) {
  return test::must(compile_indexed({"main.proto", proto3(body)}, {}, subject));
}

/// The JSON, or `-` for none, and then any note in brackets.
inline std::string read(const schema::CodecPtr& codec, Bytes bytes,
                        const json::Projection& projection = json::Projection::whole()) {
  schema::Writer out;
  std::string note;
  const bool fits = codec->decoder({}, projection)->decode(bytes, out, note);
  const std::string text(fits ? out.text() : "-");
  return note.empty() ? text : formatted("{} [{}]", text, note);
}

inline Result<std::string> write(const schema::CodecPtr& codec, std::string_view text) {
  json::Parser parser;
  std::string bytes;
  schema::Warnings warnings;
  SLUICE_TRY(codec->encode(test::must(parser.parse(text)).value(), bytes, warnings));
  return bytes;
}

}  // namespace sluice::protobuf

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/core/strings.h"
#include "formats/avro/avro.h"
#include "formats/schema/document.h"
#include "support/expect.h"

namespace sluice::avro {

inline schema::CodecPtr codec_of(std::string_view schema) {
  return test::must(compile({.text = std::string(schema)}));
}

/// A record `R` around the text of its fields.
inline std::string record_of(std::string_view fields) {
  return R"({"type":"record","name":"R","fields":[)" + std::string(fields) + "]}";
}

inline std::string logical(std::string_view base, std::string_view name) {
  return formatted(R"({{"type":"{}","logicalType":"{}"}})", base, name);
}

inline std::string decimal(int precision, int scale) {
  return formatted(R"({{"type":"bytes","logicalType":"decimal","precision":{},"scale":{}}})",
                   precision, scale);
}

/// `attributes` starts with a comma.
inline std::string fixed(int size, std::string_view attributes = "") {
  return formatted(R"({{"type":"fixed","name":"F{0}","size":{0}{1}}})", size, attributes);
}

/// The bytes of "02 FB".
inline std::string bytes_of(std::string_view hex) {
  std::string bytes;
  for (const std::string_view pair : split(hex, ' ')) {
    if (!pair.empty()) bytes += static_cast<char>(std::stoi(std::string(pair), nullptr, 16));
  }
  return bytes;
}

struct Shown {
  /// Nothing when the bytes do not fit.
  std::optional<std::string> text;
  std::string note;
};

inline Shown read(schema::Decoder& decoder, Bytes bytes) {
  // A copy of the exact size lets a sanitizer see a read past the end.
  const std::vector<char> exact(bytes.begin(), bytes.end());
  schema::Writer out;
  Shown shown;
  if (decoder.decode({exact.data(), exact.size()}, out, shown.note)) shown.text = out.text();
  return shown;
}

inline Shown read(const schema::CodecPtr& codec, Bytes bytes, schema::Style style = {},
                  const json::Projection& projection = json::Projection::whole()) {
  return read(*codec->decoder(style, projection), bytes);
}

inline Result<std::string> write(const schema::CodecPtr& codec, std::string_view text,
                                 schema::Warnings* warnings = nullptr) {
  json::Parser parser;
  schema::Warnings unwanted;
  std::string bytes;
  SLUICE_TRY(codec->encode(test::must(schema::parse_document(text, parser)), bytes,
                           warnings != nullptr ? *warnings : unwanted));
  return bytes;
}

/// What `text` shows as once it is written.
inline std::string rewritten(const schema::CodecPtr& codec, std::string_view text,
                             schema::Style style = {}) {
  const Shown shown = read(codec, test::must(write(codec, text)), style);
  return shown.text.value_or("") + shown.note;
}

inline constexpr schema::Style full_style{.unions = schema::Unions::Full};

}  // namespace sluice::avro

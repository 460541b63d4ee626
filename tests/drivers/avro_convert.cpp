// Takes a schema's path, and reads lines of a word, a space and an argument. `plain` and `full`
// show Base64 data with unions in that style, and `write` turns JSON into Base64 data. Notes,
// warnings and refusals end the run.

#include <iostream>
#include <string>
#include <string_view>

#include "base/core/base64.h"
#include "base/core/text_file.h"
#include "formats/avro/avro.h"
#include "formats/schema/document.h"

namespace sluice::avro {
namespace {

Result<std::string> show(schema::Decoder& decoder, std::string_view base64) {
  const auto bytes = base64_decode(base64);
  if (!bytes) return fail(Fault::Invalid, "the data is not Base64");
  schema::Writer out;
  std::string note;
  if (decoder.decode(*bytes, out, note) && note.empty()) {
    return std::string(out.text());
  }
  return fail(Fault::Corrupt, "{}", note);
}

Result<std::string> write(const schema::Codec& codec, std::string_view text) {
  json::Parser parser;
  std::string bytes;
  schema::Warnings warnings;
  const json::Node value = SLUICE_TRY(schema::parse_document(text, parser));
  SLUICE_TRY(codec.encode(value, bytes, warnings));
  if (!warnings.empty()) return fail(Fault::Invalid, "{}", warnings.front());
  return base64_encode(bytes);
}

Result<> serve(const std::string& path) {
  const schema::SchemaSource source{path, SLUICE_TRY(read_text_file(path))};
  const schema::CodecPtr codec = SLUICE_TRY(compile(source));
  const auto plain = codec->decoder({}, json::Projection::whole());
  const auto full = codec->decoder({.unions = schema::Unions::Full}, json::Projection::whole());
  for (std::string word, argument; std::getline(std::cin >> word, argument);) {
    argument.erase(0, 1);
    std::cout << SLUICE_TRY(word == "write" ? write(*codec, argument)
                                            : show(word == "full" ? *full : *plain, argument))
              << '\n';
  }
  return {};
}

}  // namespace
}  // namespace sluice::avro

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const auto served = sluice::avro::serve(arguments[1]);
  if (!served) std::cerr << served.error().message << '\n';
  return served ? 0 : 1;
}

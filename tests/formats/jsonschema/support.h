#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/jsonschema/jsonschema.h"
#include "formats/schema/document.h"
#include "support/expect.h"

namespace sluice::jsonschema {

using References = std::vector<schema::SchemaSource>;

/// The object `schema` with a `$schema` for `draft`, which is "4", "6", "7", "2019-09" or
/// "2020-12".
inline std::string in_draft(std::string_view draft, std::string_view schema) {
  const std::string address = draft.size() == 1
                                  ? formatted("http://json-schema.org/draft-0{}/schema#", draft)
                                  : formatted("https://json-schema.org/draft/{}/schema", draft);
  return formatted(R"({{"$schema":"{}"{}{})", address, schema.contains('"') ? "," : "",
                   schema.substr(1));
}

inline Result<schema::CodecPtr> compiled(std::string_view schema,
                                         const References& references = {}) {
  return compile({"main.json", std::string(schema)}, references);
}

/// The refusal of `data`, or an empty text when it fits.
inline std::string verdict(const schema::Codec& codec, std::string_view data) {
  json::Parser parser;
  std::string out;
  schema::Warnings warnings;
  const Result<> written =
      codec.encode(test::must(schema::parse_document(data, parser)), out, warnings);
  return written ? "" : written.error().message;
}

inline std::string verdict(std::string_view schema, std::string_view data,
                           const References& references = {}) {
  return verdict(*test::must(compiled(schema, references)), data);
}

}  // namespace sluice::jsonschema

// Each line of input is an array of a schema and values. Each line of output has a 1 for each value
// that fits and a 0 for each that does not, or says why the schema was refused.

#include <iostream>
#include <ranges>
#include <string>

#include "base/json/write.h"
#include "formats/jsonschema/jsonschema.h"
#include "formats/schema/document.h"

int main() {
  using namespace sluice;
  json::Parser parser;
  for (std::string line; std::getline(std::cin, line); std::cout << '\n') {
    const auto parsed = schema::parse_document(line, parser);
    if (!parsed) return 1;
    const json::Node root = *parsed;
    schema::SchemaSource schema;
    json::append_compact(schema.text, *root.children().begin());
    const auto codec = jsonschema::compile(schema);
    if (!codec) {
      std::cout << codec.error().message;
      continue;
    }
    for (const json::Node value : root.children() | std::views::drop(1)) {
      std::string out;
      schema::Warnings warnings;
      std::cout << (*codec)->encode(value, out, warnings).has_value();
    }
  }
}

// A JSON Schema, a zero byte and a document.

#include "formats/jsonschema/jsonschema.h"

#include "documents.h"
#include "formats/schema/sample.h"

namespace sluice::fuzz {
namespace {

using schema::JsonConcealer;

/// Asks what could stand for each of the first few fields.
void check_choices(JsonConcealer& concealer, json::Node node, std::vector<JsonConcealer::Step>& way,
                   int& left) {
  static json::Parser parser;
  std::int64_t index = 0;
  for (const json::Node child : node.children()) {
    if (--left < 0) return;
    way.push_back(node.kind() == json::Kind::Object ? JsonConcealer::Step{child.name().text()}
                                                    : JsonConcealer::Step{.index = index++});
    concealer.needs(way);
    if (const auto choice = concealer.choose(way, "***", static_cast<unsigned>(left % 3))) {
      require(parse(parser, *choice).has_value(), {*choice});
    }
    check_choices(concealer, child, way, left);
    way.pop_back();
  }
}

}  // namespace

void run(Bytes input) {
  static json::Parser parser;
  const auto codec = jsonschema::compile({"schema", std::string(take_part(input))});
  if (!codec) return;
  if (const auto sample = schema::sample_of(**codec)) {
    require(parse(parser, *sample).has_value(), {*sample});
  }
  const auto root = parse(parser, input);
  if (!root) return;

  std::string bytes;
  schema::Warnings warnings;
  const bool valid = (*codec)->encode(*root, bytes, warnings).has_value();
  const auto concealer = (*codec)->json_concealer();
  require(concealer->is_valid(input) == valid);
  std::vector<JsonConcealer::Step> way;
  int left = 8;
  check_choices(*concealer, *root, way, left);
  if (!valid) return;
  const std::string expected = canonical(*root);
  const auto written = parse(parser, bytes);
  require(written && canonical(*written) == expected, {bytes});
}

}  // namespace sluice::fuzz

#include "formats/registry/answers.h"

#include <algorithm>
#include <array>

#include "base/core/strings.h"
#include "base/json/parser.h"

namespace sluice::registry {
namespace {

using json::Kind;
/// A value that may be missing.
using Value = std::optional<json::Node>;

constexpr std::array types = {SchemaType::Avro, SchemaType::Protobuf, SchemaType::Json};

/// An object's member. A null counts as missing.
Value member(Value object, std::string_view name) {
  if (!object || object->kind() != Kind::Object) return std::nullopt;
  for (const json::Node child : object->children()) {
    if (child.name().text() == name && child.kind() != Kind::Null) return child;
  }
  return std::nullopt;
}

std::optional<std::string> to_text(Value value) {
  if (!value || value->kind() != Kind::String) return std::nullopt;
  return std::string(value->text());
}

std::optional<std::int32_t> to_number(Value value) {
  return value ? parse_integer<std::int32_t>(value->text()) : std::nullopt;
}

std::optional<Reference> to_reference(Value value) {
  auto name = to_text(member(value, "name"));
  auto subject = to_text(member(value, "subject"));
  const auto version = to_number(member(value, "version"));
  if (!name || !subject || !version) return std::nullopt;
  return Reference{*std::move(name), *std::move(subject), *version};
}

template <typename T>
std::optional<std::vector<T>> to_list(Value value, std::optional<T> (*convert)(Value)) {
  if (!value || value->kind() != Kind::Array) return std::nullopt;
  std::vector<T> list;
  for (const json::Node child : value->children()) {
    auto item = convert(child);
    if (!item) return std::nullopt;
    list.push_back(*std::move(item));
  }
  return list;
}

/// A rule counts unless it is switched off, or is only for readers.
void add_write_rules(Value rule_set, std::vector<WriteRule>& rules) {
  for (const std::string_view phase : {"domainRules", "encodingRules"}) {
    const Value listed = member(rule_set, phase);
    if (!listed || listed->kind() != Kind::Array) continue;
    for (const json::Node rule : listed->children()) {
      const Value disabled = member(rule, "disabled");
      if ((disabled && disabled->text() == "true") || to_text(member(rule, "mode")) == "READ")
        continue;
      rules.push_back({to_text(member(rule, "name")).value_or(""),
                       ascii_upper(to_text(member(rule, "type")).value_or(""))});
    }
  }
}

Value parse(json::Parser& parser, std::string_view body) {
  return parser.parse(body).value_or(std::nullopt);
}

}  // namespace

std::optional<SchemaAnswer> read_schema(std::string_view body) {
  json::Parser parser;
  const Value root = parse(parser, body);
  auto text = to_text(member(root, "schema"));
  const Value listed = member(root, "references");
  auto references = listed ? to_list(listed, to_reference) : std::vector<Reference>();
  if (!text || !references) return std::nullopt;

  const std::string named = ascii_upper(to_text(member(root, "schemaType")).value_or(""));
  const auto* const type =
      named.empty() ? types.begin() : std::ranges::find(types, named, type_name);
  std::vector<WriteRule> rules;
  add_write_rules(member(root, "ruleSet"), rules);
  return SchemaAnswer{.schema = {.type = type != types.end() ? *type : SchemaType::Avro,
                                 .text = *std::move(text),
                                 .references = *std::move(references),
                                 .id = to_number(member(root, "id")),
                                 .version = to_number(member(root, "version")).value_or(0),
                                 .stored_under = to_text(member(root, "subject")).value_or(""),
                                 .rules = std::move(rules)},
                      .has_known_type = type != types.end()};
}

std::optional<std::vector<WriteRule>> read_configured_rules(std::string_view body) {
  json::Parser parser;
  const Value root = parse(parser, body);
  if (!root || root->kind() != Kind::Object) return std::nullopt;
  std::vector<WriteRule> rules;
  add_write_rules(member(root, "defaultRuleSet"), rules);
  add_write_rules(member(root, "overrideRuleSet"), rules);
  return rules;
}

std::optional<std::vector<std::string>> read_names(std::string_view body) {
  json::Parser parser;
  return to_list(parse(parser, body), to_text);
}

std::optional<std::vector<std::int32_t>> read_numbers(std::string_view body) {
  json::Parser parser;
  return to_list(parse(parser, body), to_number);
}

std::optional<std::int32_t> read_error_code(std::string_view body) {
  json::Parser parser;
  return to_number(member(parse(parser, body), "error_code"));
}

std::string_view type_name(SchemaType type) {
  if (type == SchemaType::Avro) return "AVRO";
  return type == SchemaType::Protobuf ? "PROTOBUF" : "JSON";
}

}  // namespace sluice::registry

#include "engine/index/field.h"

#include <algorithm>

#include "base/core/ascii.h"
#include "base/json/write.h"
#include "engine/filter/target.h"

namespace sluice::index {
namespace {

bool is_plain_name(std::string_view name) {
  const auto fits = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  return !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, fits);
}

}  // namespace

Result<std::string> parse_field(std::string_view text) {
  using Part = filter::Target::Part;
  const Result<filter::Target> parsed = filter::Target::parse(text);
  if (!parsed && is_plain_name(text))
    return fail(Fault::Invalid, "a path has $. before it, as in '$.{}'", text);
  const filter::Target target = SLUICE_TRY(parsed);
  if (target.part == Part::Header) return header_field(target.header);
  if (target.part != Part::Key && target.part != Part::Value)
    return fail(Fault::Invalid, "an index takes a path, key, key:PATH or header:NAME");
  std::string field(target.part == Part::Key ? key_field : value_field);
  if (!target.path) return field;
  const json::path::Query& query = target.path->syntax().query;
  if (query.function || extend_field(field, query.segments) < query.segments.size()) {
    return fail(Fault::Invalid,
                "an index takes a path of names, indexes and wildcards, such as $.items[*].sku");
  }
  return field;
}

std::string header_field(std::string_view name) {
  const auto is_usual = [](char c) {
    return is_letter(c) || is_digit(c) || std::string_view("_-.").contains(c);
  };
  const bool is_bare = !name.empty() && std::ranges::all_of(name, is_usual);
  return formatted("header:{1}{0}{1}", name, is_bare ? "" : name.contains('"') ? "'" : "\"");
}

std::size_t extend_field(std::string& field, std::span<const json::path::Segment> segments) {
  namespace path = json::path;
  std::size_t count = 0;
  for (const path::Segment& segment : segments) {
    if (segment.selectors.size() != 1) break;
    const path::Selector& selector = segment.selectors.front();
    const std::string_view descent = segment.descendant ? ".." : "";
    if (const auto* const name = std::get_if<path::Name>(&selector)) {
      if (is_plain_name(name->text)) {
        field.append(segment.descendant ? descent : ".").append(name->text);
      } else {
        json::append_string(field.append(descent) += '[', name->text);
        field += ']';
      }
    } else if (const auto* const element = std::get_if<path::Index>(&selector)) {
      field += formatted("{}[{}]", descent, element->position);
    } else if (std::holds_alternative<path::Wildcard>(selector)) {
      field.append(descent) += "[*]";
    } else {
      break;
    }
    ++count;
  }
  return count;
}

bool is_within(std::string_view inner, std::string_view outer) {
  if (inner == outer) return true;
  return inner.starts_with(outer) && !outer.starts_with("header:") &&
         (inner[outer.size()] == '.' || inner[outer.size()] == '[');
}

}  // namespace sluice::index

// A JSONPath, a zero byte and a document.

#include "base/json/path.h"
#include "documents.h"
#include "engine/mask/filter_reach.h"

namespace sluice::fuzz {
namespace {

/// The document as a decoder may write it for `projection`.
std::string project(json::Node node, const json::Projection& projection) {
  if (projection.is_whole() || node.kind() != json::Kind::Object) return canonical(node);
  std::string out = "{";
  for (const json::Node child : node.children()) {
    const json::Projection* const kept = projection.member(child.name().text());
    if (kept == nullptr) continue;
    if (out.size() > 1) out += ',';
    out += canonical(child.name()) + ':' + project(child, *kept);
  }
  return out + '}';
}

/// The first few nodes that are selected. Nothing when the path runs past its budget.
std::optional<std::vector<std::string>> select(const json::Path& path, json::Node root) {
  static json::PathScratch scratch;
  std::vector<std::string> nodes;
  const auto note = [&](json::Node node) {
    nodes.push_back(canonical(node));
    return nodes.size() == 32;
  };
  if (!path.any_of(root, scratch, note)) return std::nullopt;
  if (const auto any = path.selects_any(root, scratch)) require(*any == !nodes.empty());
  return nodes;
}

}  // namespace

void run(Bytes input) {
  static json::Parser parser;
  static json::Parser other_parser;
  const Exact text = take_part(input);
  const auto path = json::Path::compile(text);
  if (!path) return;
  if (const auto field = mask::FieldPath::compile(std::string(text))) {
    // After `..`, only a name counts as naming a field.
    require(mask::names_field(*path, *field) || field->text().contains(".."));
  }
  const auto root = parse(parser, input);
  if (!root) return;
  const auto selected = select(*path, *root);
  if (!selected) return;

  // Neither of a search's shortcuts may change what it finds.
  for (const std::string& literal : path->required_literals()) {
    const auto has_it = [&](std::string_view string) { return string.contains(literal); };
    require(selected->empty() || std::ranges::any_of(strings_in(*root), has_it), {literal});
  }
  for (const bool reads_selected : {true, false}) {
    json::Projection projection;
    path->add_reads(projection, reads_selected);
    const std::string part = project(*root, projection);
    const auto again = select(*path, parse(other_parser, part).value());
    if (!again) continue;
    require(reads_selected ? again == selected : again->empty() == selected->empty(), {part});
  }
}

}  // namespace sluice::fuzz

#include "engine/script/outline.h"

#include <algorithm>

namespace sluice::script {
namespace {

using json::Kind;
using json::Node;

/// The parser mends a lone surrogate, which a JavaScript string keeps.
bool may_escape_a_surrogate(std::string_view text) {
  return text.contains('\\') && (text.contains("\\ud") || text.contains("\\uD"));
}

/// The last member called `name`, which is the one that `JSON.parse` keeps.
std::optional<Node> member_named(Node object, std::string_view name) {
  std::optional<Node> found;
  for (const Node member : object.children()) {
    if (member.name().text() == name) found = member;
  }
  return found;
}

void keep_reads(const ValueReads& need, std::vector<std::string>& names, json::Projection& kept) {
  if (need.whole || (need.members.empty() && !names.empty())) return kept.keep(names);
  for (const ValueReads& member : need.members) {
    names.push_back(member.name);
    keep_reads(member, names, kept);
    names.pop_back();
  }
}

json::Skimmer skimmer_for(const ValueReads& need) {
  const auto kept = std::make_shared<json::Projection>();
  std::vector<std::string> names;
  keep_reads(need, names, *kept);
  return json::Skimmer(kept);
}

}  // namespace

Result<> Outline::take(const ScriptRecord::Field& field, const ValueReads& need) {
  pieces_.clear();
  pieces_.emplace_back(field.text ? Form::Text : Form::Null, field.text.value_or(""));
  if (!field.text) return {};
  const bool is_string = field.is_document && field.text->starts_with('"');
  if (!is_string && !json::starts_like_container(*field.text)) return {};
  if (!skimmer_) skimmer_ = skimmer_for(need);
  const std::optional<Node> root =
      SLUICE_TRY(need.whole ? parser_.parse(*field.text) : skimmer_->parse(*field.text));
  if (!root) return {};
  pieces_.clear();
  if (may_escape_a_surrogate(*field.text)) {
    pieces_.push_back({Form::Source, is_string ? *field.text : root->text()});
  } else if (!gather(*root, need)) {
    // The skimmer has left the object's other members out.
    pieces_.clear();
    gather(SLUICE_TRY(parser_.parse(*field.text)).value(), need);
  }
  return {};
}

bool Outline::gather(Node node, const ValueReads& need) {
  if (need.whole || node.kind() != Kind::Object) {
    const auto is_length = [](const ValueReads& member) { return member.name == "length"; };
    const bool only_counts =
        !need.whole && node.kind() == Kind::Array && std::ranges::all_of(need.members, is_length);
    if (only_counts) {
      pieces_.emplace_back(Form::Length).length = node.children().count();
    } else {
      pieces_.emplace_back(Form::Whole, node.text(), node);
    }
    return true;
  }

  const std::size_t start = pieces_.size();
  pieces_.emplace_back(Form::Object);
  bool has_all = true;
  for (const ValueReads& member : need.members) {
    const std::optional<Node> found = member_named(node, member.name);
    if (!found) {
      // It may be inherited, and then be handed the object.
      pieces_.resize(start);
      pieces_.emplace_back(Form::Whole, node.text(), node);
      return false;
    }
    has_all = gather(*found, member) && has_all;
  }
  return has_all;
}

bool Outline::spell(std::string& out, std::size_t most) const {
  for (const auto& [form, text, node, length] : pieces_) {
    if (out.size() + 3 + text.size() > most || length > most) return false;
    out += static_cast<char>(form);
    out += static_cast<char>(node ? node->kind() : Kind::Null);
    out += static_cast<char>(form == Form::Length ? length : text.size());
    out += text;
  }
  return true;
}

}  // namespace sluice::script

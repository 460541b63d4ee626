#include "engine/scan/wanted_key.h"

#include <algorithm>
#include <compare>

#include "base/json/number.h"
#include "base/json/parser.h"
#include "engine/index/needs.h"
#include "formats/schema/document.h"
#include "formats/serde/auto_serde.h"
#include "formats/serde/schema_serde.h"

namespace sluice::scan {
namespace {

using json::Kind;
using json::Node;

bool same_number(std::string_view left, std::string_view right) {
  return json::spells_number(left) && json::spells_number(right) &&
         std::is_eq(json::compare_numbers(left, right));
}

bool is_blank(Node node) {
  if (node.is_container()) return node.children().empty();
  if (node.kind() == Kind::Boolean) return node.text() == "false";
  return node.kind() == Kind::Null || node.text().empty() || node.text() == "0" ||
         (node.kind() == Kind::Number && same_number(node.text(), "0"));
}

std::optional<Node> member_like(Node member, Node object) {
  for (const Node each : object.children()) {
    if (each.name().text() == member.name().text()) return each;
  }
  return std::nullopt;
}

/// `right` is the stored one, and says whether digits are a number or text.
bool same(Node left, Node right) {
  if (right.kind() == Kind::Number) return same_number(left.text(), right.text());
  if (left.kind() == Kind::Number) return left.text() == right.text();
  if (left.kind() != right.kind()) return false;
  if (left.kind() == Kind::Array)
    return std::ranges::equal(left.children(), right.children(), same);
  if (left.kind() != Kind::Object) return left.text() == right.text();
  const auto agrees = [&](Node member) {
    const std::optional<Node> other = member_like(member, right);
    return other ? same(member, *other) : is_blank(member);
  };
  const auto is_covered = [&](Node member) {
    return member_like(member, left) || is_blank(member);
  };
  return std::ranges::all_of(left.children(), agrees) &&
         std::ranges::all_of(right.children(), is_covered);
}

}  // namespace

struct WantedKey::Document {
  std::string typed;
  json::Parser parser;
  /// Nothing for text that is not JSON, which can still be a string's value.
  std::optional<Node> root;
};

Result<WantedKey> WantedKey::make(const std::string& typed, const serde::Serde& serde) {
  WantedKey test;
  if (!serde.traits().documents) {
    schema::Warnings none;
    test.bytes_ = SLUICE_TRY(serde.encode(typed, none));
    return test;
  }
  const auto document = std::make_shared<Document>(typed);
  const Result<Node> root = schema::parse_document(document->typed, document->parser);
  // Where the serde goes by the record, a key that is text may start in any way.
  const bool may_be_text = serde.as_auto() != nullptr;
  if (!root && json::starts_like_container(typed) && !may_be_text) return fail(root.error());
  if (may_be_text) test.unframed_ = typed;
  if (root) document->root = *root;
  test.document_ = document;
  return test;
}

Result<bool> WantedKey::holds(record::Payload& key, Memory& memory) const {
  if (!document_) return true;
  if (!key.traits().documents || SLUICE_TRY(key.decode())->fell_back)
    return key.bytes() == document_->typed;
  const std::optional<Node> root = SLUICE_TRY(key.json());
  if (!root) return false;
  // Typed bare, 7 is that string and not "007".
  const bool is_string = root->kind() == Kind::String;
  if (is_string && root->text() == document_->typed) return true;
  if (!document_->root || (is_string && document_->root->kind() != Kind::String)) return false;
  if (same(*document_->root, *root)) return true;

  const serde::CompiledSchema* const schema = key.schema();
  if (schema == nullptr) return false;
  const auto [known, is_new] = memory.try_emplace({document_.get(), schema->serial});
  if (const auto text = is_new ? schema->restate(*document_->root) : std::nullopt) {
    const auto restated = std::make_shared<Document>(*text);
    restated->root = SLUICE_TRY(restated->parser.parse(restated->typed));
    if (restated->root) known->second = restated;
  }
  return known->second && same(*known->second->root, *root);
}

Result<std::vector<std::vector<index::WordToken>>> WantedKey::tokens(
    const serde::Serde& serde, std::span<const serde::CompiledSchemaPtr> schemas) const {
  if (!document_) {
    serde::Scratch scratch;
    const serde::Decoded shown = SLUICE_TRY(serde.decode({*bytes_, serde::Side::Key}, scratch));
    return std::vector(1, index::tokens_of_words(shown.text.value_or("")));
  }
  std::vector<std::vector<index::WordToken>> choices{index::tokens_of_words(document_->typed)};
  if (!document_->root) return choices;
  choices.push_back(index::tokens_of_document(*document_->root));
  json::Parser parser;
  for (const serde::CompiledSchemaPtr& schema : schemas) {
    const std::string restated = schema->restate(*document_->root).value_or("");
    if (const auto root = SLUICE_TRY(parser.parse(restated)))
      choices.push_back(index::tokens_of_document(*root));
  }
  return choices;
}

}  // namespace sluice::scan

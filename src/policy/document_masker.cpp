#include "policy/document_masker.h"

#include <algorithm>

#include "text/utf8.h"

namespace sluice::policy {
namespace {

using json::Node;
using Trail = std::span<const FieldWalk::Place>;
using Rules = std::span<const FieldWalk::Rule* const>;

/// Which choices fit together can turn on the rest of a document, so a few are tried for each of
/// the first rules.
constexpr unsigned pick_bits = 2;
constexpr std::size_t most_varied_rules = 3;

}  // namespace

Result<Node> DocumentMasker::container_in(std::string_view text) {
  const auto root = parser_.parse(text).value_or(std::nullopt);
  if (root && root->is_container()) return *root;
  return fail(Fault::Invalid, "it is no JSON object or array");
}

Rewritten DocumentMasker::mask_text(Bytes bytes, HitSet& hits) {
  Result<Node> root = container_in(bytes);
  if (!root) root = SLUICE_TRY(container_in(text::as_utf8(bytes, scratch_.text)));
  bool found = false;
  splicer_.begin(*root);
  walk_.run(*root, [&](Trail trail, Rules rules) {
    found = true;
    const auto [field, index] = trail.back();
    splicer_.put(field, index < 0, FieldWalk::stand_in(field, rules, hits, text_));
  });
  if (!found) return std::nullopt;
  splicer_.finish(out_);
  return out_;
}

Result<bool> DocumentMasker::splice_fitting(Node root, jsonschema::Concealer& schema,
                                            unsigned picks, HitSet& hits) {
  bool stuck = false;
  found_rules_.clear();
  splicer_.begin(root);
  walk_.run(root, [&](Trail trail, Rules rules) {
    const auto rule = static_cast<std::size_t>(std::ranges::find(found_rules_, rules.front()) -
                                               found_rules_.begin());
    if (rule == found_rules_.size()) found_rules_.push_back(rules.front());
    const unsigned passed =
        rule < most_varied_rules ? (picks >> (pick_bits * rule)) % (1U << pick_bits) : 0;
    steps_.clear();
    for (const auto& [node, index] : trail)
      steps_.push_back({index < 0 ? node.name().text() : "", index});

    const auto [field, index] = trail.back();
    const auto text = FieldWalk::stand_in(field, rules, hits, text_);
    if (!text && !schema.needs(steps_)) {
      splicer_.put(field, index < 0, std::nullopt);
      return;
    }
    const auto json = schema.choose(steps_, text, passed);
    if (json) splicer_.replace_with_json(field, index < 0, *json);
    stuck = stuck || !json;
  });
  if (stuck) return fail(Fault::Invalid, "its JSON Schema takes nothing in a hidden field's place");
  return !found_rules_.empty();
}

Rewritten DocumentMasker::mask_json(Bytes bytes, jsonschema::Concealer& schema, HitSet& hits) {
  const Node root = SLUICE_TRY(container_in(bytes));
  unsigned picks = 0;
  do {
    if (!SLUICE_TRY(splice_fitting(root, schema, picks, hits))) return std::nullopt;
    splicer_.finish(out_);
    if (schema.is_valid(out_)) return out_;
  } while (++picks < 1U << (pick_bits * std::min(found_rules_.size(), most_varied_rules)));
  return fail(Fault::Invalid, "it would not be valid under its JSON Schema");
}

Rewritten DocumentMasker::mask_msgpack(Bytes bytes, const serde::Serde& msgpack, HitSet& hits) {
  const serde::Decoded decoded = SLUICE_TRY(msgpack.decode({.bytes = bytes}, scratch_));
  if (!decoded.text) return fail(Fault::Invalid, "it is not MessagePack");
  const Node root = SLUICE_TRY(container_in(*decoded.text));
  edits_.clear();
  walk_.run(root, [&](Trail trail, Rules rules) {
    const Node field = trail.back().node;
    edits_.push_back(
        {field, std::optional<std::string>(FieldWalk::stand_in(field, rules, hits, text_))});
  });
  out_.clear();
  SLUICE_TRY(serde::edit_msgpack(bytes, root, edits_, out_));
  if (edits_.empty() && out_.size() == bytes.size()) return std::nullopt;
  return out_;
}

}  // namespace sluice::policy

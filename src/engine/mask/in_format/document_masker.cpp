#include "engine/mask/in_format/document_masker.h"

#include <algorithm>

#include "base/text/utf8.h"

namespace sluice::mask {
namespace {

using json::Node;
using Trail = FieldWalk::Trail;
using Change = FieldWalk::Change;

/// Whether a stand-in is valid can depend on the rest of the document, so four are tried for each
/// of the first three rules that hide a field.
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
  const bool repaired = !root;
  if (repaired) root = SLUICE_TRY(container_in(text::as_utf8(bytes, scratch_.text)));
  bool found = false;
  splicer_.begin(*root);
  walk_.run(*root, hits, [&](Trail trail, const Change& change) {
    found = true;
    splicer_.put(trail.back().node, trail.back().index < 0, change.text);
  });
  if (!found) return std::nullopt;
  splicer_.finish(out_);
  if (repaired && out_.contains("\uFFFD"))
    return fail(Fault::Invalid, "it has bytes that are not UTF-8, which would be lost");
  return out_;
}

Result<bool> DocumentMasker::splice_fitting(Node root, schema::JsonConcealer& concealer,
                                            unsigned picks, HitSet& hits) {
  bool stuck = false;
  found_rules_.clear();
  splicer_.begin(root);
  walk_.run(root, hits, [&](Trail trail, const Change& change) {
    const FieldWalk::Rule* const first = change.rules.front();
    const auto rule =
        static_cast<std::size_t>(std::ranges::find(found_rules_, first) - found_rules_.begin());
    if (rule == found_rules_.size()) found_rules_.push_back(first);
    const unsigned passed =
        rule < most_varied_rules ? (picks >> (pick_bits * rule)) % (1U << pick_bits) : 0;
    steps_.clear();
    for (const auto& [node, index] : trail)
      steps_.push_back({index < 0 ? node.name().text() : "", index});

    const auto [field, index] = trail.back();
    if (!change.text && !concealer.needs(steps_)) {
      splicer_.put(field, index < 0, std::nullopt);
      return;
    }
    const auto json = concealer.choose(steps_, change.text, passed);
    if (json) splicer_.replace_with_json(field, index < 0, *json);
    stuck = stuck || !json;
  });
  if (stuck) return fail(Fault::Invalid, "its JSON Schema takes nothing in a hidden field's place");
  return !found_rules_.empty();
}

Rewritten DocumentMasker::mask_json(Bytes bytes, schema::JsonConcealer& concealer, HitSet& hits) {
  const Node root = SLUICE_TRY(container_in(bytes));
  unsigned picks = 0;
  do {
    if (!SLUICE_TRY(splice_fitting(root, concealer, picks, hits))) return std::nullopt;
    splicer_.finish(out_);
    if (concealer.is_valid(out_)) return out_;
  } while (++picks < 1U << (pick_bits * std::min(found_rules_.size(), most_varied_rules)));
  return fail(Fault::Invalid, "it would not be valid under its JSON Schema");
}

Rewritten DocumentMasker::mask_by_serde(const serde::DecodeInput& input, const serde::Serde& own,
                                        HitSet& hits) {
  const serde::Decoded decoded = SLUICE_TRY(own.decode(input, scratch_));
  if (!decoded.text) return fail(Fault::Invalid, "it is not {}", own.format_name());
  const Node root = SLUICE_TRY(container_in(*decoded.text));
  edits_.clear();
  walk_.run(root, hits, [&](Trail trail, const Change& change) {
    edits_.push_back(
        {trail.back().node, std::optional<std::string>(change.text), change.is_within});
  });
  out_.clear();
  SLUICE_TRY(own.edit_fields(input.bytes, root, edits_, out_));
  if (edits_.empty()) return std::nullopt;
  return out_;
}

}  // namespace sluice::mask

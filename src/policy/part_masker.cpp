#include "policy/part_masker.h"

#include "base/strings.h"
#include "json/write.h"

namespace sluice::policy {

using json::Kind;
using json::Node;

PartMasker::PartMasker(std::span<const MaskPtr> masks, serde::Side side, bool through_own_serde)
    : through_own_serde_(through_own_serde) {
  std::vector<std::string> names;
  for (const MaskPtr& mask : masks) {
    const Mask::Part& part = mask->part(side);
    if (part.any()) names.push_back('"' + mask->name + '"');
    if (part.whole) whole_ = whole_ != nullptr ? &whole_->with(mask->treatment) : &mask->treatment;
    for (const FieldPath& path : part.paths) rules_.push_back({&path, &mask->treatment});
  }
  // A hash or the end of the whole would say something of the fields that other rules hide.
  static const Treatment redact;
  if (whole_ != nullptr && !rules_.empty()) whole_ = &whole_->with(redact);

  const std::string withheld = "withheld by the mask " + join(names, " and ");
  other_serde_note_ = withheld + ", which allows only the topic's own serde";
  unreadable_note_ = withheld + ", which could not read it";
}

PartMasker::Label PartMasker::withhold(std::string& out, const std::string& note) const {
  out = redacted;
  return {.note = note};
}

PartMasker::Label PartMasker::mask(record::Field& field, std::string& out) {
  if (!through_own_serde_) return withhold(out, other_serde_note_);
  if (whole_ != nullptr && whole_->kind >= Treatment::Kind::Redact) {
    out = whole_->apply("");
    return {};
  }
  const auto content = field.decode();
  if (!content || !(*content)->text) return withhold(out, unreadable_note_);

  if (whole_ != nullptr) {
    if ((*content)->fell_back) return withhold(out, unreadable_note_);
    // A string gives the same hash whether it is a whole key or a field.
    const auto root = field.traits().documents ? field.json().value_or(std::nullopt) : std::nullopt;
    out = whole_->apply(root && root->kind() == Kind::String ? root->text() : *(*content)->text);
    return {};
  }
  const std::optional<Node> root = field.json().value_or(std::nullopt);
  if (!root || !root->is_container()) return withhold(out, unreadable_note_);
  out.clear();
  progress_.assign(rules_.size(), FieldPath::at_root);
  write(*root, 0, out);
  return {.schema_id = (*content)->schema_id};
}

void PartMasker::write(Node node, std::size_t level, std::string& out) {
  const bool is_object = node.kind() == Kind::Object;
  const std::size_t inner = level + rules_.size();
  if (progress_.size() < inner + rules_.size()) progress_.resize(inner + rules_.size());

  out += is_object ? '{' : '[';
  std::int64_t index = 0;
  for (const Node child : node.children()) {
    const Treatment* treatment = nullptr;
    bool leads_on = false;
    for (std::size_t i = 0; i < rules_.size(); ++i) {
      const auto& [path, its_treatment] = rules_[i];
      const FieldPath::Progress at =
          is_object ? path->into_member(progress_[level + i], child.name().text())
                    : path->into_element(progress_[level + i], index);
      progress_[inner + i] = at;
      leads_on = leads_on || at != 0;
      if (!path->covers(at)) continue;
      treatment = treatment != nullptr ? &treatment->with(*its_treatment) : its_treatment;
    }
    ++index;
    if (treatment != nullptr && treatment->kind == Treatment::Kind::Remove) continue;

    if (is_object) {
      json::append_string(out, child.name().text());
      out += ':';
    }
    if (treatment != nullptr) {
      // Only a string or a number has a text that is worth a hash, or has an end.
      const bool has_text = child.kind() == Kind::String || child.kind() == Kind::Number;
      json::append_string(out, has_text ? treatment->apply(child.text()) : std::string(redacted));
    } else if (leads_on && child.is_container()) {
      write(child, inner, out);
    } else {
      json::append_compact(out, child);
    }
    out += ',';
  }
  if (out.ends_with(',')) out.pop_back();
  out += is_object ? '}' : ']';
}

}  // namespace sluice::policy

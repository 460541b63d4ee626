#include "engine/mask/header_masker.h"

#include <algorithm>

#include "base/text/utf8.h"
#include "engine/mask/spelling.h"
#include "formats/serde/registry_serde.h"

namespace sluice::mask {

HeaderMasker::HeaderMasker(std::span<const MaskPtr> masks) {
  std::size_t first = 0;
  for (const MaskPtr& mask : masks) {
    std::size_t place = mask->counts.size() - mask->header_rule_count();
    for (const std::string& name : mask->headers) {
      rules_.push_back({fold_name(name), mask.get(), HitCounter(*mask, first, place++)});
    }
    if (!mask->spec.headers_except.empty())
      rules_.push_back({std::nullopt, mask.get(), HitCounter(*mask, first, place)});
    first += mask->counts.size();
  }
}

Result<bool> HeaderMasker::mask(Bytes stored, HitSet& hits) {
  headers_.clear();
  bool covered = false;
  std::size_t texts = 0;
  wire::HeaderReader reader(stored);
  for (wire::RawHeader header; reader.next(header);) {
    const Treatment* treatment = nullptr;
    covering_.clear();
    if (!rules_.empty()) fold_name(header.name, folded_);
    for (const Rule& rule : rules_) {
      if (rule.name ? *rule.name != folded_ : !rule.mask->leaves_out_header(header.name)) continue;
      treatment = &rule.mask->treatment.with(treatment);
      covering_.push_back(&rule);
    }
    if (treatment != nullptr) {
      covered = true;
      for (const Rule* rule : covering_) rule->counter.note(*treatment, hits);
      if (treatment->kind == Treatment::Kind::Remove) continue;
    }
    if (treatment != nullptr && header.value) {
      if (texts == texts_.size()) texts_.emplace_back();
      std::string& text = texts_[texts++];
      const bool hashes = treatment->kind == Treatment::Kind::Hash;
      text = treatment->apply(hashes ? *header.value : text::as_utf8(*header.value, text));
      header.value = text;
    }
    headers_.push_back(header);
  }
  SLUICE_TRY(reader.status());
  return covered;
}

bool hides_marker(std::span<const MaskPtr> masks, serde::Side side) {
  return std::ranges::any_of(masks, [&](const MaskPtr& mask) {
    return mask->covers_header(serde::marker_header_name(side));
  });
}

bool has_marker(Bytes headers, serde::Side side) {
  wire::HeaderReader reader(headers);
  for (wire::RawHeader header; reader.next(header);) {
    if (header.name == serde::marker_header_name(side) && header.value) return true;
  }
  return false;
}

}  // namespace sluice::mask

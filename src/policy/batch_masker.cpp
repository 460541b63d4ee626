#include "policy/batch_masker.h"

#include <algorithm>
#include <utility>

#include "policy/part_masker.h"
#include "text/utf8.h"
#include "wire/batch_builder.h"

namespace sluice::policy {

/// Masks one side of each record of a batch, and then serves as the serde of the result.
class BatchMasker::Side final : public serde::Serde {
 public:
  Side(const Masking& masking, serde::Side side, const serde::Serde& own, const serde::Serde& asked)
      : name_(own.name()), masker_(masking.masks, side, own.name() == asked.name()) {}

  [[nodiscard]] std::string_view name() const override { return name_; }

  [[nodiscard]] Result<serde::Decoded> decode(const serde::Input& input,
                                              serde::Scratch& /*scratch*/) const override {
    const auto labelled =
        std::ranges::lower_bound(labels_, input.record->offset, {}, &Labelled::first);
    if (labelled == labels_.end()) return serde::Decoded{.text = input.bytes};
    return serde::Decoded{input.bytes, labelled->second.note, labelled->second.schema_id};
  }

  void begin_batch() { labels_.clear(); }

  /// It lasts until the next call.
  NullableBytes mask(record::Field& field, std::int64_t offset) {
    if (!field.bytes()) return std::nullopt;
    labels_.emplace_back(offset, masker_.mask(field, text_));
    return text_;
  }

 private:
  using Labelled = std::pair<std::int64_t, PartMasker::Label>;

  std::string name_;
  PartMasker masker_;
  /// By offset.
  std::vector<Labelled> labels_;
  std::string text_;
};

BatchMasker::BatchMasker(std::shared_ptr<const Masking> masking, const serde::Serdes& asked)
    : masking_(std::move(masking)) {
  const auto make = [&](serde::Side side, const serde::Serde& own, const serde::Serde& chosen) {
    const auto covers = [&](const MaskPtr& mask) { return mask->part(side).any(); };
    return std::ranges::any_of(masking_->masks, covers)
               ? std::make_shared<Side>(*masking_, side, own, chosen)
               : nullptr;
  };
  sides_ = {make(serde::Side::Key, *masking_->own.key, *asked.key),
            make(serde::Side::Value, *masking_->own.value, *asked.value)};
}

BatchMasker::~BatchMasker() = default;

serde::Serdes BatchMasker::reading(const serde::Serdes& plain) const {
  const auto& [key, value] = sides_;
  return {key ? key : plain.key, value ? value : plain.value};
}

BatchMasker::Masked BatchMasker::mask(const wire::BatchHeader& header, Bytes records,
                                      std::int64_t from, std::int64_t to) {
  const auto& [key, value] = sides_;
  for (const auto& side : sides_) {
    if (side) side->begin_batch();
  }
  wire::BatchBuilder builder;
  builder.reserve(wire::BatchHeader::size + records.size());
  Result<> damage;
  wire::RecordReader reader(header, records);
  for (wire::RawRecord raw; reader.next(raw) && raw.offset < to;) {
    if (raw.offset < from) continue;
    record_.reset(raw, {}, 0, masking_->own);
    damage = mask_headers();
    if (!damage) break;
    builder.add(raw.offset, raw.timestamp, key ? key->mask(record_.key(), raw.offset) : raw.key,
                value ? value->mask(record_.value(), raw.offset) : raw.value, headers_);
  }
  batch_ = builder.finish();
  const auto built = wire::parse_batch(batch_);
  if (!built) return {.damage = fail(built.error())};
  return {built->header, Bytes(batch_).substr(wire::BatchHeader::size),
          damage ? reader.status() : damage};
}

Result<> BatchMasker::mask_headers() {
  const std::span<const wire::RawHeader> stored = SLUICE_TRY(record_.headers());
  headers_.clear();
  // Views point into these, so there is one for each header from the start.
  header_texts_.resize(std::max(header_texts_.size(), stored.size()));
  for (wire::RawHeader header : stored) {
    const Treatment* treatment = nullptr;
    for (const MaskPtr& mask : masking_->masks) {
      if (!mask->covers_header(header.name)) continue;
      treatment = treatment != nullptr ? &treatment->with(mask->treatment) : &mask->treatment;
    }
    if (treatment != nullptr && treatment->kind == Treatment::Kind::Remove) continue;
    if (treatment != nullptr && header.value) {
      std::string& text = header_texts_[headers_.size()];
      const bool hashes = treatment->kind == Treatment::Kind::Hash;
      text = treatment->apply(hashes ? *header.value : text::as_utf8(*header.value, text));
      header.value = text;
    }
    headers_.push_back(header);
  }
  return {};
}

}  // namespace sluice::policy

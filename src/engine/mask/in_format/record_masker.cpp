#include "engine/mask/record_masker.h"

#include <utility>

#include "engine/mask/part_masker.h"
#include "engine/mask/side_masker.h"

namespace sluice::mask {

using serde::Side;

RecordMasker::RecordMasker(std::shared_ptr<const Masking> masking,
                           const std::shared_ptr<serde::RegistrySchemas>& schemas)
    : masking_(std::move(masking)), headers_(masking_->masks) {
  const auto masker = [&](Side side, const serde::SerdePtr& own) {
    const bool covered = !names_covering(masking_->masks, side).empty();
    return covered ? std::make_unique<SideMasker>(masking_->masks, side, own, schemas) : nullptr;
  };
  key_ = masker(Side::Key, masking_->own.key);
  value_ = masker(Side::Value, masking_->own.value);
}

RecordMasker::~RecordMasker() = default;

Result<RecordMasker::Masked> RecordMasker::mask(const wire::RawRecord& record) {
  Masked masked{.key = record.key, .value = record.value};
  if (!headers_.empty() && SLUICE_TRY(headers_.mask(record.headers, masked.hits))) {
    masked.changed = true;
    masked.headers = &headers_.headers();
  }
  for (const Side side : {Side::Key, Side::Value}) {
    SideMasker* const masker = (side == Side::Key ? key_ : value_).get();
    NullableBytes& bytes = side == Side::Key ? masked.key : masked.value;
    if (masker == nullptr || !bytes) continue;
    const Rewritten rewritten = masker->mask(*bytes, record, masked.hits);
    if (!rewritten) {
      return fail(rewritten.error().within(formatted("the mask {} cannot be applied to the {}",
                                                     names_covering(masking_->masks, side),
                                                     side == Side::Key ? "key" : "value")));
    }
    if (!*rewritten) continue;
    masked.changed = true;
    bytes = **rewritten;
  }
  return masked;
}

}  // namespace sluice::mask

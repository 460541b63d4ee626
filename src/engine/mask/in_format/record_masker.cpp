#include "engine/mask/in_format/record_masker.h"

#include <utility>

#include "engine/mask/coverage.h"

namespace sluice::mask {

using serde::Side;

RecordMasker::RecordMasker(std::shared_ptr<const Masking> masking,
                           const std::shared_ptr<serde::RegistrySchemas>& schemas)
    : masking_(std::move(masking)), headers_(masking_->masks) {
  const auto& [masks, own] = *masking_;
  if (!names_covering(masks, Side::Key).empty()) key_.emplace(masks, Side::Key, own.key, schemas);
  if (!names_covering(masks, Side::Value).empty())
    value_.emplace(masks, Side::Value, own.value, schemas);
}

Result<RecordMasker::Masked> RecordMasker::mask(const wire::RawRecord& record) {
  Masked masked{.key = record.key, .value = record.value};
  if (!headers_.empty() && SLUICE_TRY(headers_.mask(record.headers, masked.hits))) {
    masked.changed = true;
    masked.headers = &headers_.headers();
  }
  for (const Side side : {Side::Key, Side::Value}) {
    std::optional<FormatMasker>& masker = side == Side::Key ? key_ : value_;
    NullableBytes& bytes = side == Side::Key ? masked.key : masked.value;
    if (!masker || !bytes) continue;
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

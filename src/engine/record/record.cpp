#include "engine/record/record.h"

namespace sluice::record {

Result<std::span<const wire::RawHeader>> RecordView::headers() {
  if (!has_headers_) {
    headers_.clear();
    wire::HeaderReader reader(raw_.headers);
    for (wire::RawHeader header; reader.next(header);) headers_.push_back(header);
    SLUICE_TRY(reader.status());
    has_headers_ = true;
  }
  return headers_;
}

}  // namespace sluice::record

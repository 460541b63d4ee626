#include "record/field.h"

namespace sluice::record {

Result<> Field::run_serde() {
  content_ = {.serde = serde_->name()};
  if (bytes_) {
    const serde::Input input{.bytes = *bytes_, .side = side_, .record = record_};
    const serde::Decoded decoded = SLUICE_TRY(serde_->decode(input, scratch_));
    content_.text = decoded.text;
    content_.note = decoded.note;
    content_.schema_id = decoded.schema_id;
    if (!decoded.text) {
      const serde::Serde& fallback = *serde::string_serde();
      content_.text = SLUICE_TRY(fallback.decode(input, fallback_scratch_)).text;
      content_.serde = fallback.name();
      content_.fell_back = true;
    }
  }
  decoded_ = true;
  return {};
}

Result<std::optional<json::Node>> Field::json() {
  if (!parsed_) {
    const std::optional<std::string_view> text = SLUICE_TRY(decode())->text;
    root_.reset();
    if (text) root_ = SLUICE_TRY(parser_.parse(*text));
    parsed_ = true;
  }
  return root_;
}

}  // namespace sluice::record

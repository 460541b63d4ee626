#include "engine/record/payload.h"

namespace sluice::record {

Result<> Payload::run_serde() {
  content_ = {.serde = serde_->name()};
  if (bytes_) {
    const serde::DecodeInput input{.bytes = *bytes_, .side = side_, .record = record_};
    const serde::Decoded decoded = SLUICE_TRY(serde_->decode(input, scratch_));
    content_.text = decoded.text;
    content_.note = decoded.note;
    content_.schema_id = decoded.schema_id;
    schema_ = decoded.schema;
    if (!traits_.verbatim) note_ = decoded.note;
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

Result<std::optional<json::Node>> Payload::json() {
  if (!parsed_) {
    const std::optional<std::string_view> text = SLUICE_TRY(decode())->text;
    root_.reset();
    if (text) root_ = SLUICE_TRY(parser_.parse(*text));
    parsed_ = true;
  }
  return root_;
}

Result<> Payload::skim(const ProjectionPtr& projection) {
  if (projection != part_.projection) [[unlikely]] {
    part_.projection = projection;
    part_.scratch.memo.reset();
    part_text_ = {};
  }
  if (decoded_ || !part_text_.empty()) return {};
  if (!bytes_ || projection->is_whole()) return run_serde();
  const serde::DecodeInput input{*bytes_, side_, record_, projection.get()};
  const Result<serde::Decoded> decoded = serde_->decode(input, part_.scratch);
  if (!decoded) return fail(decoded.error());
  if (!decoded->text) return run_serde();
  part_text_ = *decoded->text;
  part_.parsed = false;
  schema_ = decoded->schema;
  note_ = decoded->note;
  return {};
}

Result<std::optional<json::Node>> Payload::part_json() {
  if (!part_.parsed) {
    part_.root = SLUICE_TRY(part_.parser.parse(part_text_));
    part_.parsed = true;
  }
  return part_.root;
}

}  // namespace sluice::record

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
    not_json_ = text && !root_;
    parsed_ = true;
  }
  return root_;
}

Payload::Part& Payload::part_for(const ProjectionPtr& projection, For asker) {
  Part& part = parts_[static_cast<std::size_t>(asker)];
  if (projection != part.projection) [[unlikely]]
    part = {.projection = projection, .skimmer = json::Skimmer(projection)};
  return part;
}

Result<std::optional<json::Node>> Payload::parse_part(const ProjectionPtr& projection, For asker) {
  if (parsed_ || projection->is_whole()) return json();
  Part& part = part_for(projection, asker);
  if (not_json_) return std::nullopt;
  if (traits_.projects) SLUICE_TRY(skim(projection, asker));
  const std::optional<std::string_view> text =
      part.text.empty() ? SLUICE_TRY(decode())->text : part.text;
  if (!text) return std::nullopt;
  const std::optional<json::Node> root = SLUICE_TRY(part.skimmer->parse(*text));
  not_json_ = !root;
  if (root) part.root = root->token();
  return root;
}

Result<> Payload::skim(const ProjectionPtr& projection, For asker) {
  Part& part = part_for(projection, asker);
  if (decoded_ || !part.text.empty()) return {};
  if (!bytes_ || (projection->is_whole() && !projection->is_of_values())) return run_serde();
  const serde::DecodeInput input{*bytes_, side_, record_, projection.get()};
  const Result<serde::Decoded> decoded = serde_->decode(input, part.scratch);
  if (!decoded) return fail(decoded.error());
  if (!decoded->text) return run_serde();
  part.text = *decoded->text;
  schema_ = decoded->schema;
  skimmed_id_ = decoded->schema_id;
  note_ = decoded->note;
  return {};
}

}  // namespace sluice::record

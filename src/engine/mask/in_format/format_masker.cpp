#include "engine/mask/in_format/format_masker.h"

#include <utility>

#include "engine/mask/coverage.h"
#include "engine/mask/header_masker.h"
#include "formats/serde/auto_serde.h"
#include "formats/serde/registry_serde.h"

namespace sluice::mask {
namespace {

constexpr std::size_t most_known = 4096;

/// Any failure of the registry, even a refused login, is no answer: the record is not at fault.
Error unanswered(const Error& error) { return {Fault::Unavailable, error.message}; }

}  // namespace

FormatMasker::FormatMasker(std::span<const MaskPtr> masks, serde::Side side, serde::SerdePtr own,
                           std::shared_ptr<serde::RegistrySchemas> schemas)
    : side_(side),
      plain_(std::move(own)),
      subject_(plain_->subject()),
      is_auto_(plain_->as_auto() != nullptr),
      marker_hidden_(hides_marker(masks, side)),
      whole_(whole_treatment(masks, side)),
      schemas_(std::move(schemas)),
      documents_(masks, side),
      guide_(documents_.walk()) {
  if (plain_->name() == serde::registry_name) {
    plain_ = is_auto_ ? serde::string_serde() : nullptr;
  } else if (serde::CompiledSchemaPtr schema = plain_->fixed_schema()) {
    from_file_.emplace(std::move(schema), whole_, documents_, guide_);
  }
}

Rewritten FormatMasker::mask(Bytes bytes, const wire::RawRecord& record, HitSet& hits) {
  const serde::DecodeInput input{bytes, side_, &record};
  if (is_auto_ || !plain_) {
    // The form of the result would tell which schema the hidden header names.
    if (marker_hidden_ && has_marker(record.headers, side_))
      return fail(Fault::Invalid, "the header that names its schema is masked");
    if (!plain_ || serde::AutoSerde::is_framed(input)) return mask_framed(input, hits);
  }
  if (from_file_) return from_file_->mask({}, bytes, hits);
  if (whole_ != nullptr) return mask_whole(input);
  if (plain_ == serde::string_serde()) return documents_.mask_text(bytes, hits);
  const serde::Traits traits = plain_->traits();
  if (traits.read_only) return plain_->cannot_rewrite();
  if (traits.documents) return documents_.mask_by_serde(input, *plain_, hits);
  return fail(Fault::Invalid, "{} has no fields", plain_->name());
}

Rewritten FormatMasker::mask_framed(const serde::DecodeInput& input, HitSet& hits) {
  using serde::id_marker_size;
  if (!schemas_) return fail(Fault::Invalid, "it names a schema, and no registry is configured");
  const Bytes bytes = input.bytes;
  const Bytes header = serde::marker_header(input);
  if (SLUICE_TRY(serde::goes_by_prefix(schemas_, subject_, input, framing_scratch_)
                     .transform_error(unanswered))) {
    const Bytes marker = bytes.substr(0, id_marker_size);
    return SLUICE_TRY(find(marker))->masker->mask(marker, bytes.substr(id_marker_size), hits);
  }
  if (header.empty()) return fail(Fault::Invalid, "it does not start with a schema id");

  const auto [marker, indexes] = serde::split_marker_header(header);
  Known& known = *SLUICE_TRY(find(marker));
  if (!known.found.indexed) return known.masker->mask({}, bytes, hits);
  const auto masked = SLUICE_TRY(known.masker->mask({}, text_.assign(indexes).append(bytes), hits));
  if (!masked) return std::nullopt;
  if (!masked->starts_with(indexes)) return fail(Fault::Invalid, "its schema's header is damaged");
  return masked->substr(indexes.size());
}

Result<FormatMasker::Known*> FormatMasker::find(Bytes marker) {
  auto entry = known_.find(marker);
  if (entry != known_.end()) return &entry->second;
  auto found = SLUICE_TRY(schemas_->find(marker, subject_).transform_error(unanswered));
  if (!found.schema) return fail(Fault::NotFound, "the registry has no usable schema for it");
  if (known_.size() == most_known) known_.clear();
  Known& known = known_[std::string(marker)];
  known.masker.emplace(found.schema, whole_, documents_, guide_);
  known.found = std::move(found);
  return &known;
}

Rewritten FormatMasker::mask_whole(const serde::DecodeInput& input) {
  if (const std::optional<Bytes> blank = plain_->blank()) return blank;
  if (plain_->traits().read_only) return plain_->cannot_rewrite();
  std::string_view text;
  if (whole_->kind < Treatment::Kind::Redact) {
    const serde::Decoded decoded = SLUICE_TRY(plain_->decode(input, scratch_));
    if (!decoded.text) return fail(Fault::Invalid, "{} cannot read it", plain_->name());
    const bool is_document = plain_->traits().documents;
    if (is_document) SLUICE_TRY(check_hashable(*whole_, decoded));
    text = is_document ? whole_text(*decoded.text, parser_) : *decoded.text;
  }
  text_ = whole_->apply(text);
  SLUICE_TRY(plain_->store_text(text_));
  return text_;
}

}  // namespace sluice::mask

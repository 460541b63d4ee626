#include "engine/mask/side_masker.h"

#include <utility>

#include "base/json/write.h"
#include "engine/mask/header_masker.h"
#include "engine/mask/part_masker.h"
#include "formats/serde/auto_serde.h"
#include "formats/serde/fixed_size.h"
#include "formats/serde/msgpack.h"
#include "formats/serde/protobuf_raw.h"
#include "formats/serde/registry_serde.h"
#include "formats/serde/uuid.h"

namespace sluice::mask {
namespace {

using Format = SchemaMasker::Format;

constexpr std::size_t most_known = 4096;

template <typename Kind>
bool is(const serde::SerdePtr& serde) {
  return dynamic_cast<const Kind*>(serde.get()) != nullptr;
}

/// A refused login or a gateway's page says no more about a record than silence does.
Error unanswered(const Error& error) { return {Fault::Unavailable, error.message}; }

std::unexpected<Error> read_only(const serde::Serde& serde) {
  return fail(Fault::Unsupported, "{} cannot be written again", serde.name());
}

}  // namespace

SideMasker::SideMasker(std::span<const MaskPtr> masks, serde::Side side, serde::SerdePtr own,
                       std::shared_ptr<serde::RegistrySchemas> schemas)
    : side_(side),
      plain_(std::move(own)),
      subject_(serde::subject_read_by(*plain_)),
      detects_(is<serde::AutoSerde>(plain_)),
      marker_hidden_(hides_marker(masks, side)),
      whole_(whole_treatment(masks, side)),
      schemas_(std::move(schemas)),
      documents_(masks, side),
      guide_(documents_.walk()) {
  if (plain_->name() == serde::registry_name) {
    plain_ = detects_ ? serde::string_serde() : nullptr;
  } else if (serde::CompiledSchemaPtr schema = serde::schema_of(*plain_)) {
    const Format format = plain_->name() == "protobuf" ? Format::Protobuf : Format::Plain;
    from_file_.emplace(std::move(schema), format, whole_, documents_, guide_);
  }
}

Rewritten SideMasker::mask(Bytes bytes, const wire::RawRecord& record, HitSet& hits) {
  const serde::DecodeInput input{bytes, side_, &record};
  if (detects_ || !plain_) {
    // The form of the result would tell which schema the hidden header names.
    if (marker_hidden_ && has_marker(record.headers, side_))
      return fail(Fault::Invalid, "the header that names its schema is masked");
    if (!plain_ || serde::AutoSerde::is_framed(input)) return mask_framed(input, hits);
  }
  if (from_file_) return from_file_->mask({}, bytes, hits);
  if (whole_ != nullptr) return mask_whole(input);
  if (plain_ == serde::string_serde()) return documents_.mask_text(bytes, hits);
  if (is<serde::MsgpackSerde>(plain_)) return documents_.mask_msgpack(bytes, *plain_, hits);
  if (plain_->traits().read_only) return read_only(*plain_);
  return fail(Fault::Invalid, "{} has no fields", plain_->name());
}

Rewritten SideMasker::mask_framed(const serde::DecodeInput& input, HitSet& hits) {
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

Result<SideMasker::Known*> SideMasker::find(Bytes marker) {
  auto entry = known_.find(marker);
  if (entry != known_.end()) return &entry->second;
  auto found = SLUICE_TRY(schemas_->find(marker, subject_).transform_error(unanswered));
  if (!found.schema) return fail(Fault::NotFound, "the registry has no usable schema for it");
  if (known_.size() == most_known) known_.clear();
  Known& known = known_[std::string(marker)];
  known.masker.emplace(found.schema, found.indexed ? Format::Indexed : Format::Plain, whole_,
                       documents_, guide_);
  known.found = std::move(found);
  return &known;
}

Rewritten SideMasker::mask_whole(const serde::DecodeInput& input) {
  schema::Warnings warnings;
  if (is<serde::ProtobufRawSerde>(plain_)) return Bytes("");
  if (plain_->traits().read_only) return read_only(*plain_);
  if (is<serde::FixedSizeSerde>(plain_)) {
    const char* const zero =
        is<serde::UuidSerde>(plain_) ? "00000000-0000-0000-0000-000000000000" : "0";
    text_ = SLUICE_TRY(plain_->encode(zero, warnings));
    return text_;
  }
  std::string_view text;
  if (whole_->kind < Treatment::Kind::Redact) {
    const serde::Decoded decoded = SLUICE_TRY(plain_->decode(input, scratch_));
    if (!decoded.text) return fail(Fault::Invalid, "{} cannot read it", plain_->name());
    const bool is_document = plain_->traits().documents;
    if (is_document) SLUICE_TRY(check_hashable(*whole_, decoded));
    text = is_document ? whole_text(*decoded.text, parser_) : *decoded.text;
  }
  text_ = whole_->apply(text);
  if (is<serde::MsgpackSerde>(plain_)) {
    std::string quoted;
    json::append_string(quoted, text_);
    text_ = SLUICE_TRY(plain_->encode(quoted, warnings));
  }
  return text_;
}

}  // namespace sluice::mask

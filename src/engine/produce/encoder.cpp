#include "engine/produce/encoder.h"

#include <algorithm>

#include "base/core/strings.h"
#include "formats/export/envelope.h"
#include "formats/serde/built_in.h"
#include "formats/serde/schema_serde.h"

namespace sluice::produce {
namespace {

constexpr std::size_t most_members_named = 20;

}  // namespace

Result<const serde::Serde*> Encoder::topic_serde() {
  if (!topic_serde_) topic_serde_ = SLUICE_TRY(settings_.serde());
  return topic_serde_.get();
}

Result<const serde::Serde*> Encoder::serde_for(const InputPayload& payload) {
  if (settings_.chosen || payload.serde.empty() || payload.serde == "string") return topic_serde();

  // Hex digits or a number mean what their serde says. A document can go into the topic's format.
  const serde::Serde* const reader = serde::find(payload.serde).get();
  if (reader != nullptr && !reader->traits().documents) return reader;
  const serde::Serde* const own = SLUICE_TRY(topic_serde());
  if (own->traits().documents) return own;
  if (reader != nullptr) return reader;
  return fail(Fault::Invalid,
              "the {0} was read with a schema, and this topic has none: give --{0}-subject or "
              "--{0}-schema, or send its text with --{0}-serde string",
              name_);
}

void Encoder::compare_schemas(std::int32_t read_with, Bytes written) {
  if (written.size() <= sizeof(read_with)) return;
  const auto id = load_big_endian<std::int32_t>(&written[1]);
  if (id == read_with || !told_of_schemas_.insert({read_with, id}).second) return;
  warner_.warn(
      formatted("a {} that was read with schema {} is written with schema {}, which may change its "
                "type: read --output export and --input export keep the schema",
                name_, read_with, id));
}

SchemaFit* Encoder::fit_for(const serde::Serde& serde) {
  if (&serde != topic_serde_.get()) return nullptr;
  if (!fit_) {
    const serde::CompiledSchemaPtr schema = serde::schema_of(serde);
    if (!schema) return nullptr;
    fit_.emplace(schema->codec);
  }
  return &*fit_;
}

Result<> Encoder::apply_types(InputPayload& payload) {
  if (!payload.untyped) return {};
  SchemaFit* const fit = fit_for(*SLUICE_TRY(topic_serde()));
  if (fit == nullptr) return {};
  typed_.clear();
  fit->append_typed(typed_, SLUICE_TRY(exports::parse_input(payload.bytes.value_or(""), parser_)));
  payload = {.bytes = typed_};
  return {};
}

Error Encoder::refusal_of(std::span<const schema::UnknownMember> unknown, Error first) const {
  // The codec's own refusal may say which field was meant.
  const auto is_named = [&](const schema::UnknownMember& member) {
    return first.field(ErrorField::Path) == member.path;
  };
  const bool names_one = std::ranges::any_of(unknown, is_named);
  std::vector<std::string> others;
  for (const schema::UnknownMember& member : unknown) {
    if (!is_named(member)) others.push_back(member.path);
  }
  if (others.size() > most_members_named) {
    others[most_members_named] = formatted("and {} more", others.size() - most_members_named);
    others.resize(most_members_named + 1);
  }
  if (!names_one) {
    first.message = "the schema lacks " + join(others, ", ");
  } else if (!others.empty()) {
    first.message += formatted(" (the schema also lacks {})", join(others, ", "));
  }
  first.message += formatted("; {} leaves {} out", lenient_option.in(wording_),
                             unknown.size() == 1 ? "it" : "them");
  return unless_lenient({first.fault, std::move(first.message)});
}

Result<std::string> Encoder::encode_document(const serde::Serde& serde, std::string_view text) {
  const auto root =
      json::starts_like_container(text) ? parser_.parse(text).value_or(std::nullopt) : std::nullopt;
  auto encoded = serde.encode(text, warnings_);
  if (root) SLUICE_TRY(check_repeated_members(*root));
  if (SchemaFit* const fit = root && !encoded ? fit_for(serde) : nullptr) {
    const std::vector<schema::UnknownMember> unknown = fit->unknown_members(*root);
    if (unknown.empty()) return encoded;
    if (!settings_.lenient) return fail(refusal_of(unknown, std::move(encoded).error()));
    std::string known;
    append_without(known, *root, unknown);
    encoded = serde.encode(known, warnings_);
    for (const schema::UnknownMember& member : unknown)
      warnings_.push_back(member.path + ": the schema has no such field, so it was left out");
  }
  if (encoded && encoded->contains("\uFFFD")) SLUICE_TRY(exports::check_surrogates(text));
  return encoded;
}

Result<NullableBytes> Encoder::encode(const InputPayload& payload) {
  vouched_for_ = settings_.chosen;
  if (!payload.bytes) return std::nullopt;
  Bytes bytes = *payload.bytes;
  bool as_it_was_read = payload.exact;
  if (!payload.exact) {
    const serde::Serde& serde = *SLUICE_TRY(serde_for(payload));
    as_it_was_read = serde.name() == payload.serde;
    if (!serde.traits().verbatim) {
      has_validated_ = true;
      vouched_for_ |= &serde == topic_serde_.get();
      warnings_.clear();
      auto encoded =
          serde.traits().documents ? encode_document(serde, bytes) : serde.encode(bytes, warnings_);
      if (!encoded) return fail(encoded.error().within(name_));
      for (const auto& warning : warnings_)
        warner_.warn_of_field(formatted("{}: {}", name_, warning));
      bytes = bytes_ = *std::move(encoded);
      if (payload.schema_id >= 0 && serde.name() == "registry")
        compare_schemas(*payload.schema_id, bytes);
    }
  } else if (settings_.chosen && !std::exchange(told_of_bypass_, true)) {
    warner_.warn(formatted(
        "a {} that the input gives as bytes, or that fell back to text, skipped the serde", name_));
  }
  const bool resized = as_it_was_read && payload.size && *payload.size != std::ssize(bytes);
  if (resized && !std::exchange(told_of_size_, true)) {
    warner_.warn(formatted(
        "a {0} does not have the size that {0}Size says it had: an export keeps the exact bytes",
        name_));
  }
  return bytes;
}

}  // namespace sluice::produce

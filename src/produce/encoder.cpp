#include "produce/encoder.h"

#include <utility>

#include "produce/envelope.h"
#include "serde/built_in.h"

namespace sluice::produce {

Result<const serde::Serde*> Encoder::topic_serde() {
  if (!topic_serde_) topic_serde_ = SLUICE_TRY(writing_.serde());
  return topic_serde_.get();
}

Result<const serde::Serde*> Encoder::serde_for(const Content& content) {
  if (writing_.chosen || content.serde.empty() || content.serde == "string") return topic_serde();

  // Hex digits or a number mean what their serde says. A document can go into the topic's format.
  const serde::Serde* const reader = serde::find(content.serde).get();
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

Result<NullableBytes> Encoder::encode(const Content& content) {
  if (!content.bytes) return std::nullopt;
  Bytes bytes = *content.bytes;
  bool as_it_was_read = content.exact;
  if (!content.exact) {
    const serde::Serde& serde = *SLUICE_TRY(serde_for(content));
    as_it_was_read = serde.name() == content.serde;
    if (!serde.traits().verbatim) {
      has_judged_ = true;
      warnings_.clear();
      auto encoded = serde.encode(bytes, warnings_);
      if (!encoded) return fail(encoded.error().within(name_));
      if (serde.traits().documents && encoded->contains("\uFFFD")) {
        if (const auto whole = check_surrogates(bytes); !whole)
          return fail(whole.error().within(name_));
      }
      for (const auto& warning : warnings_)
        warner_.warn_of_field(formatted("{}: {}", name_, warning));
      bytes = bytes_ = *std::move(encoded);
      if (content.schema_id >= 0 && serde.name() == "registry")
        compare_schemas(*content.schema_id, bytes);
    }
  } else if (writing_.chosen && !std::exchange(told_of_bypass_, true)) {
    warner_.warn(formatted(
        "a {} that the input gives as bytes, or that fell back to text, skipped the serde", name_));
  }
  const bool resized = as_it_was_read && content.size && *content.size != std::ssize(bytes);
  if (resized && !std::exchange(told_of_size_, true)) {
    warner_.warn(formatted(
        "a {0} does not have the size that {0}Size says it had: an export keeps the exact bytes",
        name_));
  }
  return bytes;
}

}  // namespace sluice::produce

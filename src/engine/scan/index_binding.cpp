#include "engine/scan/index_binding.h"

#include <algorithm>
#include <set>

#include "base/core/base64.h"
#include "base/json/build.h"
#include "base/text/fold.h"
#include "formats/serde/auto_serde.h"
#include "formats/serde/schema_serde.h"

namespace sluice::scan {
namespace {

json::Object identity_of(const serde::Serde& serde) {
  json::Object identity;
  identity.add("name", serde.name()).add("subject", serde.subject());
  if (const auto* const automatic = serde.as_auto())
    identity.add("auto", automatic->has_registry());
  if (const auto schema = serde.fixed_schema()) identity.add("schema", schema->source);
  return identity;
}

json::Object identity_of(const serde::Serdes& serdes) {
  return json::Object()
      .add("key", identity_of(*serdes.key))
      .add("value", identity_of(*serdes.value));
}

/// All of a mask that decides what its reader sees.
json::Object identity_of(const mask::MaskSpec& spec) {
  const auto of_part = [](const mask::MaskSpec::Part& part) {
    return json::Object()
        .add("whole", part.whole)
        .add("paths", part.paths)
        .add("except", part.except);
  };
  json::Object identity;
  identity.add("key", of_part(spec.key)).add("value", of_part(spec.value));
  identity.add("headers", spec.headers).add("headersExcept", spec.headers_except);
  return identity.add("with", spec.with).add("hashKey", base64_encode(spec.hash_key));
}

}  // namespace

index::Binding binding_of(const index::Home& home, const client::Topic& topic,
                          const Decoding& decoding, std::vector<std::string> fields) {
  json::Object identity;
  identity.add("format", index::format_version).add("unicode", text::unicode_version());
  identity.add("serdes", identity_of(decoding.serdes));
  if (decoding.masking) {
    identity.add("own", identity_of(decoding.masking->own));
    for (const mask::MaskPtr& mask : decoding.masking->masks)
      identity.add("mask", identity_of(mask->spec));
  }
  std::ranges::sort(fields);
  fields.erase(std::ranges::unique(fields).begin(), fields.end());
  return {.topic = topic.name,
          .topic_id = base64_encode(topic.id, Base64::Url),
          .brokers = home.brokers,
          .connection = home.connection,
          .decoding = formatted("{:016x}", index::digest_of(identity.text())),
          .serde = std::string(serde::SerdePicker(decoding.serdes).plain().value->name()),
          .masked = decoding.masking != nullptr,
          .fields = std::move(fields)};
}

Result<index::SchemaDigest> digest_schema(const Decoding& decoding, bool of_keys, std::int32_t id) {
  const serde::Serde& serde = of_keys ? *decoding.serdes.key : *decoding.serdes.value;
  const serde::CompiledSchemaPtr schema = SLUICE_TRY(serde.schema_by_id(id));
  if (!schema) return fail(Fault::NotFound, "the registry no longer has schema {}", id);
  return index::SchemaDigest{of_keys ? 1 : 0, id, index::digest_of(schema->source)};
}

Result<> check_schemas(const Decoding& decoding, std::span<const index::SchemaDigest> schemas) {
  for (const index::SchemaDigest& was : schemas) {
    const auto now = digest_schema(decoding, was.of_keys != 0, was.id);
    if (!now) {
      const bool is_gone = now.error().fault == Fault::NotFound;
      return fail(Error{is_gone ? Fault::Corrupt : Fault::Unavailable, now.error().message});
    }
    if (*now != was) return fail(Fault::Corrupt, "the registry's schema {} has changed", was.id);
  }
  return {};
}

Result<std::vector<bool>> still_in_log(std::span<const client::TopicPartition> partitions,
                                       std::span<const index::IndexedSpan> spans,
                                       client::Source& source) {
  std::set<client::LeaderEpoch> distinct;
  for (std::size_t at = 0; at < spans.size(); ++at)
    distinct.insert({partitions[at], spans[at].leader_epoch});
  const std::vector epochs(distinct.begin(), distinct.end());
  std::vector<bool> kept;
  if (epochs.empty()) return kept;
  const std::vector<Offset> ends = SLUICE_TRY(source.epoch_ends(epochs));
  for (std::size_t at = 0; at < spans.size(); ++at) {
    const auto epoch = std::ranges::lower_bound(
        epochs, client::LeaderEpoch{partitions[at], spans[at].leader_epoch});
    kept.push_back(ends[static_cast<std::size_t>(epoch - epochs.begin())] >= spans[at].to);
  }
  return kept;
}

}  // namespace sluice::scan

#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/mask/header_masker.h"
#include "engine/mask/in_format/format_masker.h"
#include "kafka/protocol/records.h"

namespace sluice::mask {

/// Masks one topic's records for the proxy. Each key and value stays in its stored format, so that
/// an application's deserializer can read it. It hides what `BatchMasker` hides from reads, or else
/// it fails the record. For one thread.
class RecordMasker {
 public:
  /// A masked record. Its views last until the next call. Only a stored null gives a null.
  struct Masked {
    bool changed = false;
    NullableBytes key;
    NullableBytes value;
    /// Null when the headers stay as they are.
    const std::vector<wire::RawHeader>* headers = nullptr;
    HitSet hits = 0;
  };

  /// `schemas` is null when there is no registry, and else made for `SchemaUse::Rewriting`.
  RecordMasker(std::shared_ptr<const Masking> masking,
               const std::shared_ptr<serde::RegistrySchemas>& schemas);

  /// A failure names the rules, and holds no content. Its fault is `Unavailable` when the registry
  /// gave no answer, and any other when the record cannot be masked.
  Result<Masked> mask(const wire::RawRecord& record);

 private:
  const std::shared_ptr<const Masking> masking_;
  HeaderMasker headers_;
  /// Empty for a side that no mask covers.
  std::optional<FormatMasker> key_;
  std::optional<FormatMasker> value_;
};

}  // namespace sluice::mask

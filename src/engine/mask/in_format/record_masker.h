#pragma once

#include <memory>
#include <vector>

#include "engine/mask/header_masker.h"
#include "engine/mask/mask.h"
#include "formats/serde/registry_schemas.h"
#include "kafka/protocol/records.h"

namespace sluice::mask {

class SideMasker;

/// Hides what `BatchMasker` hides, but leaves each key and value in its own format, for an
/// application's deserializer to read. For one thread.
class RecordMasker {
 public:
  /// It lasts until the next call. A key or value is null only if it was.
  struct Masked {
    bool changed = false;
    NullableBytes key;
    NullableBytes value;
    /// Null when they stay as they are.
    const std::vector<wire::RawHeader>* headers = nullptr;
    HitSet hits = 0;
  };

  /// `schemas` is null when there is no registry, and else for `Purpose::Rewriting`.
  RecordMasker(std::shared_ptr<const Masking> masking,
               const std::shared_ptr<serde::RegistrySchemas>& schemas);
  ~RecordMasker();

  /// A failure names the rules, and holds no content. Its fault is `Unavailable` when the registry
  /// gave no answer, and any other when the record cannot be masked.
  Result<Masked> mask(const wire::RawRecord& record);

 private:
  const std::shared_ptr<const Masking> masking_;
  HeaderMasker headers_;
  /// Null for a side that no mask covers.
  std::unique_ptr<SideMasker> key_;
  std::unique_ptr<SideMasker> value_;
};

}  // namespace sluice::mask

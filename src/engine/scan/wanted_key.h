#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/index/words.h"
#include "engine/record/payload.h"
#include "formats/serde/auto_serde.h"
#include "formats/serde/serde.h"
#include "sluice/result.h"

namespace sluice::scan {

/// Tells the one key that a read wants from all others. Immutable.
class WantedKey {
 public:
  struct Document;

  /// One thread's notes of how each schema shows each wanted key.
  using Memory =
      std::map<std::pair<const Document*, std::uint64_t>, std::shared_ptr<const Document>>;

  static Result<WantedKey> make(const std::string& typed, const serde::Serde& serde);

  /// The key as it is stored. Nothing under a serde of documents, where one key has many forms: its
  /// members can come in any order, and each version of its schema has another id.
  [[nodiscard]] const std::optional<std::string>& bytes() const { return bytes_; }

  /// Whether a record could have the key, as far as that shows with no decoding.
  [[nodiscard]] bool may_hold(const wire::RawRecord& record) const {
    if (!record.key) return false;
    if (bytes_) return *record.key == *bytes_;
    return !unframed_ || *record.key == *unframed_ ||
           serde::SerdePicker::is_framed(record, serde::Side::Key);
  }

  /// Whether a key that passed `may_hold` equals what was typed, as it is or as the key's schema
  /// would write it. Documents are equal when they have the same members in any order. A member
  /// that is null, zero or empty may be missing, and a number may be text that spells it.
  Result<bool> holds(record::Payload& key, Memory& memory) const;

  /// The choices of an `index::Need` for the key, where `serde` decodes keys by `schemas`.
  [[nodiscard]] Result<std::vector<std::vector<index::WordToken>>> tokens(
      const serde::Serde& serde, std::span<const serde::CompiledSchemaPtr> schemas) const;

 private:
  std::optional<std::string> bytes_;
  /// Under a `serde::AutoSerde`, the key as it is stored when it has no framing.
  std::optional<std::string> unframed_;
  std::shared_ptr<const Document> document_;
};

}  // namespace sluice::scan

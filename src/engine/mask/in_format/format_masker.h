#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "engine/mask/in_format/document_masker.h"
#include "engine/mask/in_format/schema_masker.h"
#include "formats/serde/registry_schemas.h"

namespace sluice::mask {

/// Masks the keys, or the values, of one topic for `RecordMasker`. It finds out the format of each,
/// and hands it to a `SchemaMasker`, the `DocumentMasker` or its serde. For one thread.
class FormatMasker {
 public:
  /// `masks` have to outlive the masker, and one covers `side`. `schemas` is null with no registry.
  FormatMasker(std::span<const MaskPtr> masks, serde::Side side, serde::SerdePtr own,
               std::shared_ptr<serde::RegistrySchemas> schemas);
  FormatMasker(const FormatMasker&) = delete;
  FormatMasker& operator=(const FormatMasker&) = delete;

  /// `bytes` are this side of `record`. The fault is `Unavailable` if the registry gave no answer.
  Rewritten mask(Bytes bytes, const wire::RawRecord& record, HitSet& hits);

 private:
  /// A schema of the registry that a record has named.
  struct Known {
    serde::RegistrySchemas::Found found;
    std::optional<SchemaMasker> masker;
  };

  Rewritten mask_framed(const serde::DecodeInput& input, HitSet& hits);
  Result<Known*> find(Bytes marker);
  Rewritten mask_whole(const serde::DecodeInput& input);

  serde::Side side_;
  /// The serde of data without the registry's framing. Null when all data has to be framed.
  serde::SerdePtr plain_;
  /// The topic's subject, which decides the registry context of a schema id.
  std::string subject_;
  bool is_auto_;
  bool marker_hidden_;
  const Treatment* whole_;
  std::shared_ptr<serde::RegistrySchemas> schemas_;
  DocumentMasker documents_;
  PathGuide guide_;
  /// For a serde with a schema file.
  std::optional<SchemaMasker> from_file_;
  /// By the marker that names the schema.
  std::map<std::string, Known, std::less<>> known_;
  serde::Scratch scratch_;
  serde::Scratch framing_scratch_;
  json::Parser parser_;
  std::string text_;
};

}  // namespace sluice::mask

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "engine/mask/document_masker.h"
#include "engine/mask/path_guide.h"
#include "engine/mask/schema_masker.h"
#include "formats/serde/registry_schemas.h"

namespace sluice::mask {

/// Masks the keys, or the values, of one topic, each in its own format. For one thread.
class SideMasker {
 public:
  /// `masks` have to outlive it, and one of them covers `side`. `schemas` is null with no registry.
  SideMasker(std::span<const MaskPtr> masks, serde::Side side, serde::SerdePtr own,
             std::shared_ptr<serde::RegistrySchemas> schemas);
  SideMasker(const SideMasker&) = delete;
  SideMasker& operator=(const SideMasker&) = delete;

  /// `bytes` are this side of `record`. The fault is `Unavailable` if the registry gave no answer.
  Rewritten mask(Bytes bytes, const wire::RawRecord& record, HitSet& hits);

 private:
  struct Known {
    serde::RegistrySchemas::Found found;
    std::optional<SchemaMasker> masker;
  };

  Rewritten mask_framed(const serde::DecodeInput& input, HitSet& hits);
  Result<Known*> find(Bytes marker);
  Rewritten mask_whole(const serde::DecodeInput& input);

  serde::Side side_;
  /// It reads what is not in the registry's framing. Null when everything has to be.
  serde::SerdePtr plain_;
  /// That of the topic, by which the registry knows its context.
  std::string subject_;
  bool detects_;
  bool marker_hidden_;
  const Treatment* whole_;
  std::shared_ptr<serde::RegistrySchemas> schemas_;
  DocumentMasker documents_;
  PathGuide guide_;
  /// For a serde with a schema file.
  std::optional<SchemaMasker> from_file_;
  /// By marker.
  std::map<std::string, Known, std::less<>> known_;
  serde::Scratch scratch_;
  serde::Scratch framing_scratch_;
  json::Parser parser_;
  std::string text_;
};

}  // namespace sluice::mask

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json/parser.h"
#include "engine/mask/field_walk.h"
#include "engine/mask/splicer.h"
#include "formats/schema/concealer.h"

namespace sluice::mask {

/// A masked key or value, or nothing if it needs no change. The view lasts until its masker's next
/// call. A failure's message holds no content.
using Rewritten = Result<std::optional<Bytes>>;

/// Hides fields in the formats that are JSON text, or that their serde can edit by way of their
/// JSON. For one thread.
class DocumentMasker {
 public:
  /// `masks` have to outlive the masker.
  DocumentMasker(std::span<const MaskPtr> masks, serde::Side side) : walk_(masks, side) {}

  FieldWalk& walk() { return walk_; }

  /// For JSON text with no schema.
  Rewritten mask_text(Bytes bytes, HitSet& hits);
  /// For JSON text with a schema. A changed result is valid under that schema.
  Rewritten mask_json(Bytes bytes, schema::JsonConcealer& concealer, HitSet& hits);
  /// For a serde of documents. It fails unless the serde has `Serde::edit_fields`.
  Rewritten mask_by_serde(const serde::DecodeInput& input, const serde::Serde& own, HitSet& hits);

 private:
  /// The root of `text`, if that is an object or an array. The node lasts until the next call.
  Result<json::Node> container_in(std::string_view text);
  /// Splices in what the schema takes for each field. `picks` has a digit for each of
  /// `found_rules_`, which says how many of its choices to pass over. False if there is no field.
  Result<bool> splice_fitting(json::Node root, schema::JsonConcealer& concealer, unsigned picks,
                              HitSet& hits);

  FieldWalk walk_;
  serde::Scratch scratch_;
  json::Parser parser_;
  Splicer splicer_;
  std::vector<const FieldWalk::Rule*> found_rules_;
  std::vector<schema::JsonConcealer::Step> steps_;
  std::vector<serde::FieldEdit> edits_;
  std::string out_;
};

}  // namespace sluice::mask

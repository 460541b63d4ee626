#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json/parser.h"
#include "engine/mask/field_walk.h"
#include "engine/mask/splicer.h"
#include "formats/jsonschema/concealer.h"
#include "formats/serde/msgpack_edit.h"

namespace sluice::mask {

/// What stands for a key or value until its masker's next call, or nothing if it needs no change.
/// A failure's message holds no content.
using Rewritten = Result<std::optional<Bytes>>;

/// Hides what paths cover in the formats that are masked by way of their JSON. For one thread.
class DocumentMasker {
 public:
  /// `masks` have to outlive it.
  DocumentMasker(std::span<const MaskPtr> masks, serde::Side side) : walk_(masks, side) {}

  FieldWalk& walk() { return walk_; }

  Rewritten mask_text(Bytes bytes, HitSet& hits);
  /// A result that differs is valid under the schema.
  Rewritten mask_json(Bytes bytes, jsonschema::JsonSchemaConcealer& schema, HitSet& hits);
  Rewritten mask_msgpack(Bytes bytes, const serde::Serde& msgpack, HitSet& hits);

 private:
  /// The root of `text`, if it is an object or an array. It lasts until the next call.
  Result<json::Node> container_in(std::string_view text);
  /// Splices in what the schema takes for each field. `picks` has a digit for each of
  /// `found_rules_`, which says how many of its choices to pass over. False if there is no field.
  Result<bool> splice_fitting(json::Node root, jsonschema::JsonSchemaConcealer& schema,
                              unsigned picks, HitSet& hits);

  FieldWalk walk_;
  serde::Scratch scratch_;
  json::Parser parser_;
  Splicer splicer_;
  std::vector<const FieldWalk::Rule*> found_rules_;
  std::vector<jsonschema::JsonSchemaConcealer::Step> steps_;
  std::vector<serde::MsgpackEdit> edits_;
  std::string out_;
};

}  // namespace sluice::mask

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/mask/document_masker.h"
#include "engine/mask/path_guide.h"
#include "formats/jsonschema/concealer.h"
#include "formats/schema/concealer.h"
#include "formats/serde/schema_serde.h"

namespace sluice::mask {

/// Masks the data of one schema, so that the result fits it too. For one thread.
class SchemaMasker {
 public:
  /// How much of the data is no content.
  enum class Format {
    Plain,
    Protobuf,
    /// Protobuf that starts with the indexes of its message type.
    Indexed,
  };

  /// The others have to outlive it. `whole` is set when a mask covers all of the data.
  SchemaMasker(serde::CompiledSchemaPtr schema, Format format, const Treatment* whole,
               DocumentMasker& documents, PathGuide& guide);

  /// The result starts with `prefix`.
  Rewritten mask(Bytes prefix, Bytes data, HitSet& hits);

 private:
  // These append to `out_`. The first says whether it had to.
  Result<bool> mask_fields(Bytes data, HitSet& hits);
  Result<> mask_whole(Bytes data);
  Result<> put_blank();

  serde::CompiledSchemaPtr schema_;
  Format format_;
  const Treatment* whole_;
  DocumentMasker& documents_;
  PathGuide& guide_;
  serde::SchemaReader reader_;
  serde::Scratch scratch_;
  json::Parser parser_;
  /// At most one of the two is set.
  std::unique_ptr<schema::Concealer> binary_;
  std::optional<jsonschema::JsonSchemaConcealer> json_;
  /// What stands for any whole document, once it has been needed.
  std::optional<std::string> blank_;
  std::string out_;
};

}  // namespace sluice::mask

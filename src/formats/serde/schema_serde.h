#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "formats/schema/codec.h"
#include "formats/serde/schema_text.h"
#include "formats/serde/serde.h"

namespace sluice::serde {

/// A schema that is ready to read with. Immutable.
struct CompiledSchema {
  explicit CompiledSchema(schema::CodecPtr of, bool is_avro = false);

  /// Typed text as this schema would show it after writing it whole. Nothing if it would not.
  [[nodiscard]] std::optional<std::string> restate(json::Node typed) const;

  /// No two schemas of a process have the same, so answers can be remembered by it.
  std::uint64_t serial;
  schema::CodecPtr codec;
  std::optional<SchemaText> lexicon;
  /// Whether text that is not JSON may be written as a string, as many Avro keys are. A JSON Schema
  /// that names no type would take any mistake so.
  bool takes_bare_text;
};

using CompiledSchemaPtr = std::shared_ptr<const CompiledSchema>;

/// One thread's use of a schema, in one style and under one projection.
class SchemaReader {
 public:
  SchemaReader(CompiledSchemaPtr schema, schema::Style style, const json::Projection* projection);

  /// It never fails. The result is built in place, as copying it would cost more than a short
  /// decode.
  Result<Decoded> read(Bytes bytes, Scratch& scratch, std::optional<std::int32_t> id = {}) {
    scratch.json.truncate();
    scratch.note.clear();
    const bool fits = decoder_->decode(bytes, scratch.json, scratch.note);
    Result<Decoded> decoded;
    if (fits) [[likely]] {
      decoded->text = scratch.json.text();
      decoded->schema_id = id;
      decoded->schema = in_default_style_;
    } else if (id) {
      scratch.note.insert(0, formatted("schema {}: ", *id));
    }
    decoded->note = scratch.note;
    return decoded;
  }

 private:
  CompiledSchemaPtr schema_;
  std::unique_ptr<schema::Decoder> decoder_;
  const CompiledSchema* in_default_style_;
};

/// A serde of data that is nothing but `prefix` and then what `schema` describes.
SerdePtr schema_serde(std::string name, CompiledSchemaPtr schema, schema::Style style = {},
                      std::string prefix = {});

/// The schema of such a serde, and null for any other.
CompiledSchemaPtr schema_of(const Serde& serde);

}  // namespace sluice::serde

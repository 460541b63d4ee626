#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/schema/codec.h"
#include "formats/serde/serde.h"

namespace sluice::serde {

/// The text that decoding by a schema adds, such as field names. It tells a filter when a search of
/// the stored bytes can rule a record out. Immutable.
class SchemaText {
 public:
  explicit SchemaText(const schema::Vocabulary& vocabulary);

  /// Whether decoded text can hold `piece`, in any case, only where the bytes hold it too. `piece`
  /// is printable ASCII with none of JSON's punctuation, and cannot start inside an escape.
  [[nodiscard]] bool only_stored(std::string_view piece) const;

 private:
  // Both are case-folded.
  std::vector<std::u32string> words_;
  std::vector<std::u32string> alphabets_;
};

/// A schema's codec, with what filters need to know of it. Immutable, and shared between threads.
struct CompiledSchema {
  explicit CompiledSchema(schema::CodecPtr of, bool is_avro = false, std::string texts = {});

  /// Encodes `typed` and decodes it again. Nothing if the schema refuses it or warns about it.
  [[nodiscard]] std::optional<std::string> restate(json::Node typed) const;

  /// Unique within the process, so it can be the key of a cache.
  std::uint64_t serial;
  schema::CodecPtr codec;
  std::optional<SchemaText> schema_text;
  /// Whether text that is not JSON may be written as a string, as many Avro keys are. A JSON Schema
  /// that names no type would take any mistake so.
  bool takes_bare_text;
  /// The texts that it was compiled from, by which an index tells that it has changed.
  std::string source;
};

/// Decodes the data of one schema, in one style and under one projection. For one thread.
class SchemaReader {
 public:
  SchemaReader(CompiledSchemaPtr schema, schema::Style style, const json::Projection* projection);

  /// Never an error. The result is built in place, as a copy would cost more than a short decode.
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

inline CompiledSchemaPtr schema_of(const Serde& serde) { return serde.fixed_schema(); }

}  // namespace sluice::serde

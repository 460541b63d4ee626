#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "codec/codec.h"
#include "serde/lexicon.h"
#include "serde/serde.h"

namespace sluice::serde {

/// A schema that is ready to read with. Immutable.
struct Compiled {
  explicit Compiled(codec::CodecPtr of);

  codec::CodecPtr codec;
  std::optional<Lexicon> lexicon;
};

using CompiledPtr = std::shared_ptr<const Compiled>;

/// One thread's use of a schema, in one style and under one projection.
class SchemaReader {
 public:
  SchemaReader(CompiledPtr schema, codec::Style style, const json::Projection* projection);

  Decoded read(Bytes bytes, Scratch& scratch) {
    scratch.json.truncate();
    scratch.note.clear();
    if (!decoder_->decode(bytes, scratch.json, scratch.note)) return {.note = scratch.note};
    return {.text = scratch.json.text(), .note = scratch.note, .lexicon = lexicon_};
  }

 private:
  CompiledPtr schema_;
  std::unique_ptr<codec::Decoder> decoder_;
  const Lexicon* lexicon_;
};

/// A serde of data that is nothing but `prefix` and then what `schema` describes.
SerdePtr schema_serde(std::string name, CompiledPtr schema, codec::Style style = {},
                      std::string prefix = {});

}  // namespace sluice::serde

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/core/bytes.h"
#include "base/json/node.h"
#include "base/json/projection.h"
#include "formats/schema/concealer.h"
#include "formats/schema/writer.h"
#include "sluice/result.h"

namespace sluice::schema {

struct Shape;

/// A schema's text, and the name that other schemas know it by.
struct SchemaSource {
  std::string name;
  std::string text;
};

/// How an Avro union's value is shown: alone, or in an object that names its branch.
enum class Unions { Plain, Short, Full };

/// How decoded JSON is displayed. Filters and masks always see the default style.
struct Style {
  bool hide_nulls = false;
  Unions unions = Unions::Plain;

  bool operator==(const Style&) const = default;
};

/// The text that a decoder adds to the stored strings, apart from JSON's punctuation. A search text
/// that cannot come from here has to be in the stored bytes, which are quicker to search.
struct Vocabulary {
  /// Whole names and strings that come from the schema: member names, symbols and the like.
  std::vector<std::string> words;
  /// For each kind of computed text, such as dates or Base64, every character that it can have.
  /// Numbers, `true`, `false`, `null`, `NaN` and `Infinity` need no entry.
  std::vector<std::string> alphabets;
};

/// Turns the data of one schema into JSON. For one thread. It may outlive its codec.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// Writes compact JSON, nested at most `json::max_depth` deep, to `out`, which is empty, as is
  /// `note`. False when `bytes` do not fit the schema, and `note` then says why. Whether they fit
  /// never depends on the style or the projection. After true, `note` may say what the text leaves
  /// out. A note has no record content. Time and memory are bounded by the size of `bytes`.
  virtual bool decode(Bytes bytes, Writer& out, std::string& note) = 0;
};

/// What to tell the user about a write that went ahead.
using Warnings = std::vector<std::string>;

/// A member of a document that its schema has no field for.
struct UnknownMember {
  json::Node value;
  /// A JSONPath, as `DocumentPath::spelled` gives it.
  std::string path;
};

/// Lists unknown members, for a codec that refuses them. See `Codec::as_closed`.
class ClosedCodec {
 public:
  virtual ~ClosedCodec() = default;

  /// The unknown members that `Codec::encode` would meet in `value` before any other fault.
  [[nodiscard]] virtual std::vector<UnknownMember> unknown_members(json::Node value) const = 0;
};

/// A compiled schema, which turns its data into JSON and back. Immutable, and shared between
/// threads.
class Codec {
 public:
  virtual ~Codec() = default;

  /// The decoder may leave out the members that `projection` does not keep.
  [[nodiscard]] virtual std::unique_ptr<Decoder> decoder(
      Style style, const json::Projection& projection) const = 0;

  /// Appends the bytes of `value`. A refusal starts with the field, as in `$.items[2].sku: a string
  /// is required`, and repeats no value.
  virtual Result<> encode(json::Node value, std::string& out, Warnings& warnings) const = 0;

  /// What decoding adds in the default style. Nothing when the codec cannot list that.
  [[nodiscard]] virtual std::optional<Vocabulary> vocabulary() const = 0;

  /// All that a decoder may leave out under `Projection::of_values`, in the default style.
  [[nodiscard]] virtual std::string text_between_values() const { return {}; }

  /// Null unless `encode` refuses the members that the schema has no field for.
  [[nodiscard]] virtual const ClosedCodec* as_closed() const { return nullptr; }

  /// The structure of the schema's documents.
  [[nodiscard]] virtual Shape shape() const = 0;

  // How the proxy masks a record and keeps it valid under the schema. A codec offers one of the two
  // concealers. With neither, the proxy fails every record that a mask covers.

  /// For a binary format. The concealer may outlive the codec.
  [[nodiscard]] virtual std::unique_ptr<Concealer> concealer() const { return nullptr; }
  /// For a format that is stored as JSON text. The codec has to outlive the concealer.
  [[nodiscard]] virtual std::unique_ptr<JsonConcealer> json_concealer() const { return nullptr; }
  /// The start of the well-formed `data` that by itself is a message of the same type with no
  /// fields. Nothing unless the format has such empty messages, as Protobuf does.
  [[nodiscard]] virtual std::optional<Bytes> empty_message(Bytes /*data*/) const {
    return std::nullopt;
  }
};

using CodecPtr = std::shared_ptr<const Codec>;

}  // namespace sluice::schema

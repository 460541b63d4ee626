#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/core/bytes.h"
#include "base/json/projection.h"
#include "formats/schema/codec.h"
#include "formats/schema/writer.h"
#include "kafka/protocol/records.h"
#include "sluice/result.h"

namespace sluice::serde {

class AutoSerde;
struct CompiledSchema;

enum class Side { Key, Value };

/// A key or value to decode. A null never gets here.
struct DecodeInput {
  Bytes bytes;
  Side side = Side::Value;
  /// For a format that needs the record's key or headers.
  const wire::RawRecord* record = nullptr;
  /// When set, a serde that `projects` may leave out what this does not keep. One scratch is always
  /// used with the same projection.
  const json::Projection* projection = nullptr;
};

/// What a serde remembers for one thread, such as its decoders.
struct Memo {
  virtual ~Memo() = default;
};

/// Storage that one thread lends to decode after decode, so that none of them allocates. A serde
/// clears what it uses.
struct Scratch {
  std::string text;
  schema::Writer json;
  std::string note;
  std::unique_ptr<Memo> memo;
};

/// What a serde made of some bytes. Its views point into the input, the scratch or constants.
struct Decoded {
  /// Valid UTF-8. Absent when the bytes are not in this serde's format.
  std::optional<std::string_view> text;
  /// Why there is no text, or what the text leaves out. Usually empty; never record content.
  std::string_view note;
  std::optional<std::int32_t> schema_id;
  /// The schema that gave the text in the default style, if one did. It lasts as long as the serde.
  const CompiledSchema* schema = nullptr;
};

/// What callers may rely on, or have to mind.
struct Traits {
  /// The text is always the stored bytes, but for U+FFFD in place of ill-formed ones, so that a
  /// search of the bytes can stand in for a search of the text.
  bool verbatim = false;
  /// The text is always JSON, and equal documents may be stored as different bytes.
  bool documents = false;
  /// It reads by a schema, so it heeds `DecodeInput::projection` and gives `Decoded::schema`.
  bool projects = false;
  /// The text spells strings with escapes that are not JSON's, so a search tries the bytes too.
  bool escapes = false;
  bool read_only = false;
};

/// Turns a key's or value's bytes into text, and typed text into bytes. Immutable, and shared
/// between threads.
class Serde {
 public:
  virtual ~Serde() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual Traits traits() const { return {}; }

  /// Bytes in some other format are no error: they give no text, and the caller falls back to
  /// `string`. An error means that the serde could not tell, and it ends the read.
  [[nodiscard]] virtual Result<Decoded> decode(const DecodeInput& input,
                                               Scratch& scratch) const = 0;

  /// A refusal repeats no value from `text`. Without an override, it says that the serde only
  /// reads.
  [[nodiscard]] virtual Result<std::string> encode(std::string_view text,
                                                   schema::Warnings& warnings) const;

  /// This serde, if it is the one that chooses a format record by record. Otherwise null.
  [[nodiscard]] virtual const AutoSerde* as_auto() const { return nullptr; }
};

using SerdePtr = std::shared_ptr<const Serde>;

/// `string`: the default, and the fallback of all the others. Its decode always gives text.
const SerdePtr& string_serde();

/// The serdes of one topic. Neither is null.
struct Serdes {
  SerdePtr key = string_serde();
  SerdePtr value = string_serde();
};

/// Whether `bytes` start as the Schema Registry's wire format does: a zero, a likely schema id,
/// and some data.
bool looks_registry_framed(Bytes bytes);

}  // namespace sluice::serde

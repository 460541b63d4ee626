#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/result.h"
#include "wire/records.h"

namespace sluice::serde {

enum class Side { Key, Value };

/// A key or value to decode. A null never gets here.
struct Input {
  Bytes bytes;
  Side side = Side::Value;
  /// For a format that carries its schema's id in a header.
  const wire::RawRecord* record = nullptr;
};

/// Storage that one thread lends to decode after decode, so that none of them allocates.
struct Scratch {
  std::string text;
  std::string note;
};

/// What a serde made of some bytes. Its views point into the input, the scratch or constants.
struct Decoded {
  /// Valid UTF-8. Absent when the bytes are not in this serde's format.
  std::optional<std::string_view> text;
  /// Why there is no text, or what the text leaves out. Usually empty; never record content.
  std::string_view note;
  std::optional<std::int32_t> schema_id;
};

/// Turns a key's or value's bytes into text, and typed text into bytes. Immutable, and shared
/// between threads.
class Serde {
 public:
  virtual ~Serde() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;

  /// Bytes in some other format are no error: they give no text, and the caller falls back to
  /// `string`. An error means that the serde could not tell, and it ends the read.
  [[nodiscard]] virtual Result<Decoded> decode(const Input& input, Scratch& scratch) const = 0;

  /// A refusal never repeats `text`.
  [[nodiscard]] virtual Result<std::string> encode(std::string_view text) const = 0;

  /// Whether the text is always the stored bytes, but for U+FFFD in place of ill-formed ones, so
  /// that a search of the bytes can stand in for a search of the text.
  [[nodiscard]] virtual bool is_verbatim() const { return false; }
};

using SerdePtr = std::shared_ptr<const Serde>;

/// `string`: the default, and the fallback of all the others. Its decode always gives text.
const SerdePtr& string_serde();

/// The serde called `name`. A refusal lists the names.
Result<SerdePtr> find(std::string_view name);

/// The serdes of one topic. Neither is null.
struct Serdes {
  SerdePtr key = string_serde();
  SerdePtr value = string_serde();
};

/// Whether `bytes` start as the Schema Registry's wire format does: a zero, a likely schema id,
/// and some data.
bool looks_registry_framed(Bytes bytes);

}  // namespace sluice::serde

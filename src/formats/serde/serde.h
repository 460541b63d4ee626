#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>

#include "base/core/bytes.h"
#include "base/json/projection.h"
#include "formats/schema/codec.h"
#include "formats/schema/writer.h"
#include "kafka/protocol/records.h"
#include "sluice/result.h"

namespace sluice::serde {

class AutoSerde;
struct CompiledSchema;
using CompiledSchemaPtr = std::shared_ptr<const CompiledSchema>;

enum class Side { Key, Value };

/// A key or value to decode. Serdes are never given a null one.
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
  /// The memo if its type is exactly `T`, and otherwise null.
  template <typename T>
  [[nodiscard]] T* memo_as() const {
    Memo* const held = memo.get();
    return held != nullptr && typeid(*held) == typeid(T) ? static_cast<T*>(held) : nullptr;
  }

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

/// Adds the sentence that `pieces` make to `note`, after any that it has.
inline void add_note(std::string& note, std::initializer_list<std::string_view> pieces) {
  if (!note.empty()) note += "; ";
  for (const std::string_view piece : pieces) note += piece;
}

/// Says that `serde` did not read the last `left` of `size` bytes, unless there are none.
inline void note_unread(std::string& note, std::string_view serde, std::size_t left,
                        std::size_t size) {
  if (left == 0) return;
  add_note(note,
           {serde, " left ", std::to_string(left), " of ", std::to_string(size), " bytes unread"});
}

inline constexpr std::string_view repaired_note = "bytes that are not UTF-8 are shown as U+FFFD";

/// Facts about a serde's text, on which filters and masks base their shortcuts.
struct Traits {
  /// The text is always the stored bytes, but for U+FFFD in place of ill-formed ones, so that a
  /// search of the bytes can stand in for a search of the text.
  bool verbatim = false;
  /// The text is always JSON, and equal documents may be stored as different bytes.
  bool documents = false;
  /// The serde uses a schema, so it heeds `DecodeInput::projection` and gives `Decoded::schema`.
  bool projects = false;
  /// The text spells strings with escapes that are not JSON's, so a search tries the bytes too.
  bool escapes = false;
  /// The serde has no `encode`.
  bool read_only = false;
  /// The text is never a number, even where it is all digits, as hex can be.
  bool never_numbers = false;
};

/// A member or an element of a document that becomes a string, or with no `text` is removed.
struct FieldEdit {
  json::Node field;
  std::optional<std::string> text;
  /// A binary field stays binary, and `text` is then its Base64.
  bool keeps_type = false;
};

/// Turns a key's or value's bytes into text, and typed text into bytes. Immutable, and shared
/// between threads. A serde needs only `name` and `decode`: see built_in.h for how to add one.
class Serde {
 public:
  virtual ~Serde() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual Traits traits() const { return {}; }

  /// Bytes in some other format are no error: they give no text, and the caller falls back to
  /// `string`. An error means that the serde could not tell, and it ends the read.
  [[nodiscard]] virtual Result<Decoded> decode(const DecodeInput& input,
                                               Scratch& scratch) const = 0;

  /// A refusal repeats no value from `text`. The default refuses, saying that the serde only reads.
  [[nodiscard]] virtual Result<std::string> encode(std::string_view text,
                                                   schema::Warnings& warnings) const;

  /// This serde, if it is the one that chooses a format record by record. Otherwise null.
  [[nodiscard]] virtual const AutoSerde* as_auto() const { return nullptr; }
  /// The one schema that the serde reads and writes by. Null if it has none, or many.
  [[nodiscard]] virtual CompiledSchemaPtr fixed_schema() const { return nullptr; }
  /// The registry subject whose context the serde looks schema ids up in. Usually empty.
  [[nodiscard]] virtual std::string_view subject() const { return {}; }
  /// The schema that `Decoded::schema_id` stands for. Null if the serde has none such.
  [[nodiscard]] virtual Result<CompiledSchemaPtr> schema_by_id(std::int32_t /*id*/) const {
    return nullptr;
  }
  /// Whether a value's layout depends on the type in the first two bytes of its record's key. The
  /// decoded key shows that type as its member `type`.
  [[nodiscard]] virtual bool reads_key_type() const { return false; }

  // How the proxy masks a record and keeps it in this format. With the defaults, the proxy fails
  // every record that a mask covers. The server masks the decoded text, and needs none of these.

  /// The format's name in a sentence, such as "MessagePack".
  [[nodiscard]] virtual std::string_view format_name() const { return name(); }
  /// The bytes that replace any wholly masked value, for a format that cannot hold text.
  [[nodiscard]] virtual std::optional<Bytes> blank() const { return std::nullopt; }
  /// Turns `text`, such as `***` or a hash, into the bytes that replace a wholly masked value.
  [[nodiscard]] virtual Result<> store_text(std::string& text) const;
  /// For a serde of `documents`. Appends `bytes`, whose JSON is `root`, to `out` with `edits` made.
  /// They are in the order of the text, and there may be none. It has to fail if `bytes` hold
  /// anything that `root` does not show, since no mask has looked at that.
  [[nodiscard]] virtual Result<> edit_fields(Bytes bytes, json::Node root,
                                             std::span<const FieldEdit> edits,
                                             std::string& out) const;
  /// The failure of a serde that cannot rewrite a record.
  [[nodiscard]] std::unexpected<Error> cannot_rewrite() const;
};

using SerdePtr = std::shared_ptr<const Serde>;

/// The serde `string`: the default, and the fallback of all others. Its decode always gives text.
const SerdePtr& string_serde();

/// The key and value serdes of one topic. Neither is null.
struct Serdes {
  SerdePtr key = string_serde();
  SerdePtr value = string_serde();
};

/// Whether `bytes` start as the Schema Registry's wire format does: a zero, a likely schema id,
/// and some data.
bool looks_registry_framed(Bytes bytes);

}  // namespace sluice::serde

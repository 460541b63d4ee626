#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/projection.h"
#include "formats/avro/schema.h"
#include "formats/schema/codec.h"

namespace sluice::avro {

/// This many bytes can be read from the start of a plan's texts, however short they are.
inline constexpr std::size_t text_padding = 32;

/// What a step reads. The scalars are in the order of `AvroKind`.
enum class StepAction : std::uint8_t {
  Boolean,
  Int,
  Long,
  Float,
  Double,
  Bytes,
  String,
  Fixed,
  Enum,
  Blocks,     ///< An array's or map's items, each by `routines[0]`.
  Union,      ///< An index into `routines`, and then by that one.
  Call,       ///< By `routines[0]`: a record too large to repeat at each use.
  DropNull,   ///< Nothing. Takes back the last `size` bytes of text if they end in a null.
  DropComma,  ///< Nothing. Takes back a comma at the end of the text.
  End,
};

struct Routine;

/// How to pass over the usual values of a step that is not shown, from their first byte alone. It
/// admits only values that the step's action would accept, and leaves all others to the action.
struct Shortcut {
  [[nodiscard]] bool admits(std::uint8_t first) const {
    return first < limit && (first & zeros) == 0;
  }

  /// An admitted first byte is less than `limit`, and has the bits of `zeros` clear.
  std::uint16_t limit = 0;
  std::uint8_t zeros = 0;
  /// Whether the first byte is the length of bytes that follow.
  bool is_length = false;
  /// The size of the value, not counting the bytes that a length announces.
  std::uint32_t width = 1;
};

/// Writes `text`, reads a value, and writes that too if it is `shown`.
struct Step {
  StepAction action;
  Shortcut shortcut;
  bool shown = false;
  /// How many objects and arrays of its routine are open around `routines`.
  std::uint32_t level = 0;
  /// All the names and punctuation since the last value that was shown.
  std::string_view text;
  /// A fixed's bytes, or the count of symbols or branches.
  std::size_t size = 0;
  const Routine* const* routines = nullptr;
  /// An enum's symbols, each as a JSON string.
  const std::string_view* symbols = nullptr;
  const AvroType* type = nullptr;
  /// The innermost field of its routine, for notes.
  std::string_view field;
};

/// The steps of one value, with records laid out flat.
struct Routine {
  /// The last is `End`.
  std::vector<Step> steps;
  /// See `AvroType::weight` and `depth`. These are for the longest style, so that limits fall alike
  /// in every style.
  std::uint64_t weight = 0;
  std::uint64_t depth = 0;
  /// Whether it neither reads nor writes.
  bool idle = false;
};

/// How to decode a schema's data in one style and projection. It points into the schema.
struct DecodePlan {
  const Routine* root = nullptr;
  /// The routine of each type. Only `make_skipping_plan` fills it.
  std::map<const AvroType*, const Routine*> by_type;
  /// What a projection of values has left out of the steps' texts.
  std::string between_values;
  std::deque<Routine> routines;
  std::deque<std::string> texts;
  std::deque<std::vector<const Routine*>> routine_lists;
  std::deque<std::vector<std::string_view>> symbol_lists;
};

/// Plans the decoding of `root`. It takes time in proportion to the schema's text, even where its
/// data would be exponentially larger.
std::unique_ptr<const DecodePlan> make_plan(const AvroType& root, schema::Style style,
                                            const json::Projection& projection);

/// A plan that shows nothing, and has a routine for each of the schema's types.
std::unique_ptr<const DecodePlan> make_skipping_plan(const AvroSchema& schema);

}  // namespace sluice::avro

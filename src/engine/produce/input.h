#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "engine/produce/feed.h"
#include "engine/produce/warner.h"
#include "formats/export/input_record.h"
#include "sluice/result.h"

namespace sluice::produce {

using exports::InputPayload;
using exports::InputRecord;

/// Parses the bytes of a `Feed` into records, one after another. One thread calls it.
class RecordInput {
 public:
  virtual ~RecordInput() = default;

  /// False at the end. A refusal names its line.
  virtual Result<bool> next(InputRecord& record) = 0;
};

/// What an empty cell in a CSV column of values stands for.
enum class EmptyValue { Tombstone, Text };

/// What the user says of an input. Each form heeds its own part.
struct InputOptions {
  /// The text's encoding, as iconv names it. A byte order mark overrides it.
  std::optional<std::string> encoding;

  /// Lines: the key is what comes before this delimiter. When it is empty, the key is null.
  std::string key_delimiter;
  /// Lines are bytes, and not text.
  bool binary = false;
  /// The user asked for lines. Otherwise input that is plainly in another form is refused, and a
  /// JSON object may run over several lines.
  bool chosen = false;

  /// JSON and CSV: each object or row is a value, even if it has a member named value.
  bool as_values = false;
  /// Members and columns that are no part of a record are left out, and not refused.
  bool lenient = false;

  /// CSV: by default, the delimiter and the lines above the heading are guessed from the text.
  std::optional<char> delimiter;
  std::optional<std::uint64_t> skip_lines;
  std::optional<EmptyValue> empty_value;
};

/// What an input is read with. What it refers to has to outlive the input.
struct InputContext {
  Feed& feed;
  const Tick& tick;
  Warner& warner;
  InputOptions options;
};

/// Reads a value from each line.
std::unique_ptr<RecordInput> line_input(const InputContext& context);

/// Reads the objects of `read --output json`, `kcat -J` or an export, or else plain JSON values.
std::unique_ptr<RecordInput> json_input(const InputContext& context);

std::unique_ptr<RecordInput> export_input(const InputContext& context);

/// Reads the columns of `read --output csv`, of which only `value` is needed, or else rows that
/// each become an object.
std::unique_ptr<RecordInput> csv_input(const InputContext& context);

}  // namespace sluice::produce

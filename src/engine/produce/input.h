#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/produce/feed.h"
#include "engine/produce/input_record.h"
#include "engine/produce/warner.h"
#include "sluice/result.h"

namespace sluice::produce {

/// Records, one after another. One thread calls it.
class RecordInput {
 public:
  virtual ~RecordInput() = default;

  /// False at the end. A refusal names its line.
  virtual Result<bool> next(InputRecord& draft) = 0;
};

/// What an empty cell in a CSV column of values stands for.
enum class EmptyValue { Tombstone, Text };

/// What the user says of an input. Each form heeds its own part.
struct InputOptions {
  /// As iconv names it. A byte order mark comes first.
  std::optional<std::string> encoding;

  /// Lines: what comes before the first of these is the key. With none, the key is null.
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

  /// CSV: by default, the heading shows these two.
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

/// A value on each line.
std::unique_ptr<RecordInput> line_input(const InputContext& intake);

/// The objects of `read --output json`, `kcat -J` or an export, or else plain JSON values.
std::unique_ptr<RecordInput> json_input(const InputContext& intake);

std::unique_ptr<RecordInput> export_input(const InputContext& intake);

/// The columns of `read --output csv`, of which only `value` is needed, or else rows that each
/// become an object.
std::unique_ptr<RecordInput> csv_input(const InputContext& intake);

/// What a CSV cell starts with when it is the Base64 of bytes that are not UTF-8.
inline constexpr std::string_view binary_cell_mark = "base64:";

/// Whether a CSV cell is written with a `'` in front, which reading takes off again. That keeps a
/// spreadsheet from running it as a formula, and text from being taken for Base64.
bool needs_formula_guard(std::string_view cell);

}  // namespace sluice::produce

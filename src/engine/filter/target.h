#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/path.h"
#include "engine/record/record.h"
#include "sluice/result.h"

namespace sluice::filter {

/// A part of a record that a user names, to group by it, to add it up or to print it. It is any
/// target of a condition, or one of the words below. Immutable once parsed.
struct Target {
  enum class Part {
    Value,      ///< `value`, `value:PATH` or `PATH`.
    Key,        ///< `key` or `key:PATH`.
    Header,     ///< `header:NAME`.
    Topic,      ///< `topic`.
    Partition,  ///< `partition`.
    Offset,     ///< `offset`.
    Time,       ///< `timestamp`, or `time:1m` for the start of the minute that it falls in.
    Schema,     ///< `schema`: the registry's id of the value's schema.
  };

  /// A refusal repeats none of `text`.
  static Result<Target> parse(std::string_view text);

  /// As it was typed, less the white space around it.
  std::string text;
  Part part = Part::Value;
  std::optional<json::Path> path;
  std::string header;
  std::chrono::milliseconds bucket{1};
};

/// One value that a target has in a record. `text` is as `json::Node::text` gives it, so a string
/// is decoded and a container is JSON as it was written. A time is a number of epoch milliseconds.
struct TargetValue {
  json::Kind kind = json::Kind::Null;
  std::string_view text = "null";
};

/// Appends the value as compact JSON.
void append_json(std::string& out, TargetValue value);

/// Whether a key or value that is not null counts as JSON, if it parses. Otherwise it is a string.
bool may_be_json(const record::DecodedText& content, serde::Traits traits);

/// A key or a header's value as it is, or as "0x" and hexadecimal in `scratch` if it is not UTF-8.
/// A repair would make different ones equal.
std::string_view bytes_as_text(Bytes value, std::string& scratch);

/// Finds the values of some targets in one record after another. It decodes no more of a record
/// than they need. For one thread.
class TargetReader {
 public:
  explicit TargetReader(std::vector<Target> targets);

  /// Fails for a record that is past a limit, or whose schema could not be had.
  Result<> load(record::RecordView& record);

  /// What the target with this index has in the loaded record. It is empty when the field is
  /// missing, and has several for a path with many results or a repeated header. The views end with
  /// the next `load`, or when the record is reset.
  [[nodiscard]] std::span<const TargetValue> values(std::size_t index) const {
    return std::span(values_).subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }
  /// Those of every target, one after the other.
  [[nodiscard]] std::span<const TargetValue> all_values() const { return values_; }

 private:
  Result<> add_values(const Target& target, record::RecordView& record);
  Result<> add_selected(const json::Path& path, std::optional<json::Node> root);
  Result<> add_whole(record::Payload& payload);
  void add_number(std::int64_t number);
  /// Adds a value whose text would not last.
  void add_copy(json::Kind kind, std::string_view text);

  std::vector<Target> targets_;
  record::ProjectionPtr key_projection_;
  record::ProjectionPtr value_projection_;
  std::vector<TargetValue> values_;
  std::vector<std::size_t> starts_;
  json::PathScratch scratch_;
  std::string repaired_;
  /// The texts of the copies, and for each its place among the values and where its text starts.
  std::string copied_;
  std::vector<std::pair<std::size_t, std::size_t>> copies_;
};

}  // namespace sluice::filter

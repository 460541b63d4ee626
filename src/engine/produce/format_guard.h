#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/json/parser.h"
#include "engine/produce/encoder.h"
#include "engine/produce/warner.h"
#include "formats/registry/registry.h"
#include "sluice/result.h"

namespace sluice::produce {

/// The formats of some keys, or of some values. Nulls are not counted.
struct FormatCensus {
  std::size_t all = 0;
  /// How many are in the Schema Registry's framing, and the schema ids that they name.
  std::size_t framed = 0;
  std::set<std::int32_t> ids;
  /// How many are JSON objects or arrays.
  std::size_t json = 0;
};

/// The formats of a topic's newest records, and nothing else of them.
struct RecentFormats {
  FormatCensus keys;
  FormatCensus values;
};

/// Whether one of `headers` names the schema of that side, in place of a prefix.
bool has_marker_header(std::span<const wire::RawHeader> headers, serde::Side side);

/// Where a write learns what its topic holds.
struct TopicFormatSources {
  /// Null when the cluster has no Schema Registry.
  std::shared_ptr<const registry::RegistryClient> registry;
  /// Whether the writer may know of a subject.
  std::function<bool(const std::string&)> visible = [](const std::string&) { return true; };
  /// Samples the topic, at most once. It finds nothing for a writer who may not read the topic, so
  /// that no refusal tells them of its records.
  std::function<RecentFormats()> recent = [] { return RecentFormats(); };
};

/// Refuses keys and values that are not in their topic's format: that of its subject or its
/// configured serde, or else that of its recent records. It looks each fact up when it first needs
/// it, and refuses nothing over a fact that it cannot learn. Not thread-safe.
class FormatGuard {
 public:
  /// `format_sources` has to outlive it.
  FormatGuard(std::string topic, const TopicFormatSources& format_sources, Wording wording)
      : topic_(std::move(topic)), sources_(format_sources), wording_(wording) {}

  /// Checks a key or value that the topic's own serde did not make. `encoder` tells which side.
  Result<> check(Encoder& encoder, Bytes bytes, bool from_text,
                 std::span<const wire::RawHeader> headers);

  /// Whether a check has had to parse some text so far.
  [[nodiscard]] bool has_validated() const { return has_validated_; }

 private:
  enum class Holds { Anything, Subject, Serde, Framed, Json };

  struct Expectation {
    Holds holds = Holds::Anything;
    const serde::Serde* serde = nullptr;
    serde::Scratch scratch;
    /// Whether each schema id that the write has named is one of the topic's.
    std::map<std::int32_t, bool> ids;
  };

  Expectation& expectation_of(Encoder& encoder);
  [[nodiscard]] bool has_subject(serde::Side side) const;
  Holds infer_from_records(serde::Side side);
  /// What is wrong with the bytes, or an empty text.
  std::string fault_in(Expectation& expected, serde::Side side, Bytes bytes, bool marked);
  bool is_topics_schema(Expectation& expected, serde::Side side, Bytes bytes);
  const FormatCensus& census_of(serde::Side side);
  [[nodiscard]] std::vector<std::string> visible_subjects() const;
  std::vector<std::string> candidates(serde::Side side);
  std::string advice(Holds holds, serde::Side side, bool from_text);

  std::string topic_;
  const TopicFormatSources& sources_;
  Wording wording_;
  std::optional<RecentFormats> recent_;
  std::optional<Expectation> keys_;
  std::optional<Expectation> values_;
  json::Parser parser_;
  bool has_validated_ = false;
};

}  // namespace sluice::produce

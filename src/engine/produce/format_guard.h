#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json/parser.h"
#include "engine/produce/encoder.h"
#include "engine/produce/options.h"
#include "engine/produce/recent.h"
#include "formats/registry/registry.h"
#include "sluice/result.h"

namespace sluice::produce {

/// Where a write learns what its topic holds.
struct TopicFormatSources {
  /// Null when there is none.
  std::shared_ptr<const registry::RegistryClient> registry;
  /// Whether the writer may know of a subject.
  std::function<bool(const std::string&)> visible = [](const std::string&) { return true; };
  /// Asked at most once. It finds nothing for a writer who may not read the topic, so that no
  /// refusal tells them of its records.
  std::function<RecentFormats()> recent = [] { return RecentFormats(); };
};

/// Holds the keys and values of a write against what their topic holds: the format of its subject
/// or its configured serde, or else that of its recent records. It asks for each fact when it first
/// needs it, and takes what it cannot learn for no objection. Not thread-safe.
class FormatGuard {
 public:
  /// `evidence` has to outlive it.
  FormatGuard(std::string topic, const TopicFormatSources& evidence, Wording wording)
      : topic_(std::move(topic)), evidence_(evidence), wording_(wording) {}

  /// For bytes that the topic's own serde did not make. `encoder` is that side's.
  Result<> check(Encoder& encoder, Bytes bytes, bool from_text,
                 std::span<const wire::RawHeader> headers);

  /// Whether it has had to parse some text so far.
  [[nodiscard]] bool has_judged() const { return has_judged_; }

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
  Holds judge_by_records(serde::Side side);
  /// What is wrong with the bytes, or an empty text.
  std::string fault_in(Expectation& expected, serde::Side side, Bytes bytes, bool marked);
  bool is_topics_schema(Expectation& expected, serde::Side side, Bytes bytes);
  const FormatCensus& formats_of(serde::Side side);
  [[nodiscard]] std::vector<std::string> visible_subjects() const;
  std::vector<std::string> candidates(serde::Side side);
  std::string advice(Holds holds, serde::Side side, bool from_text);

  std::string topic_;
  const TopicFormatSources& evidence_;
  Wording wording_;
  std::optional<RecentFormats> recent_;
  std::optional<Expectation> keys_;
  std::optional<Expectation> values_;
  json::Parser parser_;
  bool has_judged_ = false;
};

}  // namespace sluice::produce

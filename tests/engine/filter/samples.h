#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/filter/matcher.h"
#include "kafka/protocol/batch_builder.h"
#include "support/expect.h"

namespace sluice::filter {

struct Sample {
  std::optional<std::string> key;
  std::optional<std::string> value;
  std::vector<std::pair<std::string, std::optional<std::string>>> headers;
};

/// Samples as a batch stores them.
class Stored {
 public:
  explicit Stored(std::span<const Sample> samples) {
    wire::BatchBuilder builder;
    std::int64_t offset = 0;
    for (const Sample& sample : samples) {
      std::vector<wire::RawHeader> headers;
      headers.reserve(sample.headers.size());
      for (const auto& [name, value] : sample.headers) headers.emplace_back(name, value);
      builder.add(offset++, 0, sample.key, sample.value, headers);
    }
    batch_ = builder.finish();
    wire::RecordReader reader(test::must(wire::parse_batch(batch_)).header, bytes());
    for (wire::RawRecord raw; reader.next(raw);) records_.push_back(raw);
  }
  Stored(const Stored&) = delete;
  Stored& operator=(const Stored&) = delete;

  [[nodiscard]] Bytes bytes() const { return Bytes(batch_).substr(wire::BatchHeader::size); }
  [[nodiscard]] const std::vector<wire::RawRecord>& records() const { return records_; }

 private:
  std::string batch_;
  std::vector<wire::RawRecord> records_;
};

inline Result<bool> evaluate(Matcher& matcher, const wire::RawRecord& raw,
                             const serde::Serdes& serdes) {
  record::RecordView record;
  record.reset(raw, "topic", 0, serdes);
  return matcher.matches(record);
}

inline Result<bool> evaluate(const FilterSpec& spec, const Sample& sample,
                             const serde::Serdes& serdes = {}) {
  Matcher matcher(test::must(CompiledFilter::compile(spec)));
  return evaluate(matcher, Stored({&sample, 1}).records().front(), serdes);
}

inline FilterSpec contains(std::string text) {
  return {.box = MainFilter{.mode = FilterMode::Contains, .text = std::move(text)}};
}
inline FilterSpec regex(std::string text) {
  return {.box = MainFilter{.mode = FilterMode::Regex, .text = std::move(text)}};
}
inline FilterSpec jsonpath(std::string text) {
  return {.box = MainFilter{.mode = FilterMode::JsonPath, .text = std::move(text)}};
}
inline FilterSpec where(std::string condition) { return {.conditions = {std::move(condition)}}; }

inline FilterSpec anywhere(FilterSpec spec) {
  spec.anywhere = true;
  return spec;
}

}  // namespace sluice::filter

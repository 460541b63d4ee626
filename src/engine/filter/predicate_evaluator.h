#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "base/core/bytes.h"
#include "base/json/path.h"
#include "base/text/regex.h"
#include "engine/filter/batch_search.h"
#include "engine/filter/escapes.h"
#include "engine/filter/literal_chooser.h"
#include "engine/filter/plan.h"
#include "engine/filter/predicate.h"
#include "engine/record/record.h"
#include "sluice/result.h"

namespace sluice::filter {

/// Remembers whether some short documents passed a predicate. A projection to a status, a flag or a
/// small count gives the same few again and again, which then need no parsing. For one thread.
class VerdictCache {
 public:
  /// What `evaluate()` gives, which has to depend on nothing but `test` and `document`.
  template <typename Evaluate>
  Result<bool> recall(const Predicate& test, std::string_view document, const Evaluate& evaluate) {
    if (document.size() > longest) return evaluate();
    Entry& entry = entries_[place_of(test, document)];
    if (entry.test == &test && std::string_view(entry.text.data(), entry.size) == document) {
      return entry.verdict;
    }
    const bool verdict = SLUICE_TRY(evaluate());
    entry.test = &test;
    entry.size = static_cast<std::uint8_t>(document.copy(entry.text.data(), longest));
    return entry.verdict = verdict;
  }

 private:
  static constexpr std::size_t longest = 54;
  static constexpr int place_bits = 7;

  struct Entry {
    const Predicate* test = nullptr;
    std::array<char, longest> text{};
    std::uint8_t size = 0;
    bool verdict = false;
  };

  static std::size_t place_of(const Predicate& test, std::string_view document) {
    // The documents differ in their values, and one of those comes last.
    auto hash = reinterpret_cast<std::uintptr_t>(&test);
    const std::size_t start = document.size() > 10 ? document.size() - 10 : 0;
    for (const unsigned char byte : document.substr(start)) hash = hash * 33 + byte;
    return (hash + document.size()) * 0x9E3779B97F4A7C15 >> (64 - place_bits);
  }

  std::array<Entry, 1U << place_bits> entries_{};
};

/// Whether the names that `path` starts with lead to a string that holds JSON, before its end.
bool leads_into_string(const json::Path& path, json::Node node);

/// Evaluates one predicate on one record at a time, in memory that it reuses. For one thread.
class PredicateEvaluator {
 public:
  /// `projections` keep all that the tests read. They and the tests outlive the evaluator.
  explicit PredicateEvaluator(const Projections& projections) : projections_(projections) {}

  Result<bool> passes(const Predicate& test, record::RecordView& record);

  /// For a test of a path, given the object or array that the path starts at.
  Result<bool> passes(const Predicate& test, json::Node root) {
    return SLUICE_TRY(in_document(test, root)) != test.comparison.inverted;
  }

  /// Lets literals be searched for ahead through `records`, which last until the next call.
  void start_batch(Bytes records) { batch_.start(records); }

  /// Whether a path has met a value that is no JSON object but has a brace in it, since the last
  /// call.
  bool take_met_broken_json() { return std::exchange(met_broken_json_, false); }

 private:
  // Each of these says whether any text that it is given satisfies the comparison.
  Result<bool> in_subject(const Predicate& test, record::RecordView& record);
  Result<bool> in_field(const Predicate& test, record::Payload& field,
                        const record::ProjectionPtr& projection);
  Result<bool> in_root(const Predicate& test, const record::Payload& field,
                       std::optional<json::Node> root);
  Result<bool> in_document(const Predicate& test, json::Node root);
  Result<bool> in_nodes(const Comparison& comparison, const json::Path& path, json::Node root);
  Result<bool> in_content(const Comparison& comparison, record::Payload& field);
  Result<bool> in_headers(const Predicate& test, record::RecordView& record);
  Result<bool> in_text(const Comparison& comparison, std::string_view text,
                       text::RegexBudget& budget);
  Result<bool> in_string(const Comparison& comparison, std::string_view text,
                         text::RegexBudget& budget);

  const Projections& projections_;
  LiteralChooser literals_;
  VerdictCache verdicts_;
  json::PathScratch path_scratch_;
  std::string repaired_;
  std::string compact_;
  Unescaper readings_;
  BatchSearch batch_;
  bool met_broken_json_ = false;
};

}  // namespace sluice::filter

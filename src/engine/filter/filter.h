#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/span.h"
#include "sluice/result.h"

namespace sluice::script {
struct Script;
}

namespace sluice::filter {

inline constexpr std::size_t max_conditions = 64;

enum class FilterMode { Contains, Regex, JsonPath, Script };

/// The test of the whole decoded value: `--contains`, `--regex`, a JSONPath or a script.
struct MainFilter {
  FilterMode mode = FilterMode::Contains;
  std::string text;
};

/// A filter as the user gave it. A record has to pass every part.
struct FilterSpec {
  std::optional<MainFilter> box;
  /// Each is `TARGET OP [VALUE]`.
  std::vector<std::string> conditions;
  /// A Contains or Regex main filter also searches the key, and the headers' names and values.
  bool anywhere = false;
  /// A Contains main filter finds only whole words.
  bool word = false;
};

struct FilterPlan;
struct Predicate;

/// A checked and compiled filter. Immutable, cheap to copy, and safe to share between threads.
/// Each thread tests records with a `Matcher` of its own.
class CompiledFilter {
 public:
  /// The filter that every record passes.
  CompiledFilter();

  /// A refusal names the part, a condition by its number, and never repeats its text. Its
  /// `ErrorField::Member` is as in `Predicate::member`, or "conditions" if the list is too long.
  static Result<CompiledFilter> compile(const FilterSpec& spec);

  /// Whether there is nothing to test.
  [[nodiscard]] bool empty() const;

  /// Every part but a script, cheapest first. engine/filter/predicate.h has the type.
  [[nodiscard]] std::span<const Predicate> tests() const;

  /// The main filter's script, or null. It is the last test, and a `Matcher` leaves it to its
  /// caller, as records go to a script in batches.
  [[nodiscard]] const std::shared_ptr<const script::Script>& script() const;

  /// Where a Contains or Regex main filter matches in `shown`, valid UTF-8 that is about to be
  /// displayed. The spans are in order, apart, not empty and on character boundaries. They are only
  /// for colouring, so a pattern that runs past its budget just ends the list.
  [[nodiscard]] std::vector<text::Span> highlights(std::string_view shown) const;

 private:
  friend class Matcher;
  explicit CompiledFilter(std::shared_ptr<const FilterPlan> plan) : plan_(std::move(plan)) {}

  std::shared_ptr<const FilterPlan> plan_;
};

}  // namespace sluice::filter

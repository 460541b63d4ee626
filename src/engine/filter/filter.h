#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sluice/result.h"
#include "base/text/span.h"

namespace sluice::script {
struct Script;
}

namespace sluice::filter {

inline constexpr std::size_t max_conditions = 64;

enum class BoxMode { Contains, Regex, JsonPath, Script };

/// The one question that is asked of the whole decoded value.
struct Box {
  BoxMode mode = BoxMode::Contains;
  std::string text;
};

/// A filter as the user gave it. A record has to pass every part.
struct FilterSpec {
  std::optional<Box> box;
  /// Each is `TARGET OP [VALUE]`.
  std::vector<std::string> conditions;
  /// A Contains or Regex box also searches the key, and the headers' names and values.
  bool anywhere = false;
};

struct Plan;
struct Test;

/// A checked and compiled filter. Immutable, cheap to copy, and safe to share between threads.
/// Each thread judges records with a `Matcher` of its own.
class Filter {
 public:
  /// The filter that every record passes.
  Filter();

  /// A refusal names the part, a condition by its number, and never repeats its text.
  static Result<Filter> compile(const FilterSpec& spec);

  /// Whether there is nothing to test.
  [[nodiscard]] bool empty() const;

  /// Every part but a script: see filter/test.h.
  [[nodiscard]] std::span<const Test> tests() const;

  /// The Script box, or null. It is the last test, and a `Matcher` leaves it to its caller, as
  /// records go to a script in batches.
  [[nodiscard]] const std::shared_ptr<const script::Script>& script() const;

  /// Where a Contains or Regex box finds something in `shown`, valid UTF-8 that is about to be
  /// displayed: in order, apart, not empty and on character boundaries. Only for colouring, so a
  /// pattern that runs past its budget just ends the list.
  [[nodiscard]] std::vector<text::Span> highlights(std::string_view shown) const;

 private:
  friend class Matcher;
  explicit Filter(std::shared_ptr<const Plan> plan) : plan_(std::move(plan)) {}

  std::shared_ptr<const Plan> plan_;
};

}  // namespace sluice::filter

#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/timestamp.h"
#include "sluice/result.h"

namespace sluice::produce {

/// The values of a `Template`'s variables, for one record after another. A copy goes on to give the
/// same counters, UUIDs and random numbers, so that what was checked is what is sent.
class Variables {
 public:
  /// Seeded by the system.
  Variables();

  /// Moves on to the next record. The first is number 1.
  void advance();

  /// Makes every variable as long as it can be in `records` records.
  void widen(std::uint64_t records);

  [[nodiscard]] std::uint64_t counter() const { return counter_; }
  /// The time and the UUID stay the same for a whole record.
  Timestamp time();
  std::string_view uuid();
  /// A new number each time, both ends included.
  std::int64_t random(std::int64_t least, std::int64_t most);

 private:
  std::mt19937_64 generator_;
  std::uint64_t counter_ = 0;
  bool widest_ = false;
  std::optional<Timestamp> time_;
  std::string uuid_;
};

/// Typed text with `${counter}`, `${uuid}`, `${timestamp}`, `${now}` and `${random:MIN:MAX}` in it.
/// `$${` is a literal `${`. Immutable.
class Template {
 public:
  static Result<Template> parse(std::string_view text);

  /// The template that expands to `text` itself.
  static std::string escaped(std::string_view text);

  [[nodiscard]] bool varies() const { return !steps_.empty(); }

  /// The text, in `scratch` or in the template.
  std::string_view expand(Variables& variables, std::string& scratch) const;

 private:
  enum class Variable { Counter, Uuid, Milliseconds, Now, Random };

  /// Fixed text, then a variable.
  struct Step {
    std::string text;
    Variable variable;
    std::int64_t least = 0;
    std::int64_t most = 0;
  };

  static Result<Step> parse_variable(std::string_view name);

  std::vector<Step> steps_;
  std::string tail_;
};

}  // namespace sluice::produce

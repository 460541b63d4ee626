#include "base/text/regex.h"

#include "base/text/regex_engine.h"
#include "base/text/utf8.h"

namespace sluice::text {

struct Regex::Program {
  RegexEngine exact;
  /// Finds a match in the same texts, though not at the same place.
  RegexEngine quickest;
};

Result<Regex> Regex::compile(std::string_view pattern, RegexOptions options) {
  if (count_code_points(pattern) > max_pattern_characters) {
    return fail(Fault::Limit, "the regular expression is longer than 8,000 characters");
  }
  const RegexEngine exact = SLUICE_TRY(RegexEngine::compile(pattern, options));
  const std::optional<std::string>& shorter = exact.shape().for_search;
  return Regex(std::make_shared<const Program>(
      exact, shorter && !options.whole_text
                 ? RegexEngine::compile(*shorter, options).value_or(exact)
                 : exact));
}

Result<bool> Regex::matches(std::string_view text, RegexBudget& budget) const {
  return SLUICE_TRY(program_->quickest.find(text, 0, budget)).has_value();
}

Result<std::optional<Span>> Regex::find(std::string_view text, std::size_t from,
                                        RegexBudget& budget) const {
  return program_->exact.find(text, from, budget);
}

const std::vector<std::string>& Regex::required_literals() const {
  return program_->exact.shape().literals;
}

const std::vector<std::string>& Regex::required_stencils() const {
  return program_->exact.shape().stencils;
}

}  // namespace sluice::text

#include "base/json/path/pattern.h"

#include <string>

namespace sluice::json::path {

Result<text::Regex> compile_pattern(std::string_view pattern, bool whole_text) {
  const text::RegexOptions options{.ignore_case = false, .whole_text = whole_text};
  auto regex = text::Regex::compile(std::string("(*ANYCRLF)").append(pattern), options);
  if (regex) return regex;
  // The position in a refusal has to count from the start of the pattern as it was written.
  auto as_written = text::Regex::compile(pattern, options);
  return as_written ? regex : as_written;
}

}  // namespace sluice::json::path

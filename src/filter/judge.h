#pragma once

#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/result.h"
#include "filter/test.h"
#include "json/parser.h"
#include "json/path.h"
#include "record/record.h"
#include "text/regex.h"

namespace sluice::filter {

/// Puts one test to one record at a time, in memory that it reuses. For one thread.
class Judge {
 public:
  Result<bool> passes(const Test& test, record::Record& record);

 private:
  // Each of these says whether any text that it is given satisfies the comparison.
  Result<bool> in_subject(const Test& test, record::Record& record);
  Result<bool> in_field(const Test& test, record::Field& field);
  Result<bool> in_nodes(const Comparison& comparison, const json::Path& path, record::Field& field);
  Result<bool> in_headers(const Test& test, record::Record& record);
  Result<bool> in_text(const Comparison& comparison, std::string_view text,
                       text::RegexBudget& budget);

  Result<bool> selects(const json::Path& path, record::Field& field);

  json::PathScratch path_scratch_;
  json::Parser parser_;
  std::string repaired_;
  std::string compact_;
  std::string unescaped_;
};

}  // namespace sluice::filter

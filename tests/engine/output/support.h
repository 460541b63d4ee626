#pragma once

#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "engine/output/form.h"
#include "engine/record/record.h"
#include "support/expect.h"

namespace sluice::output {

using test::must;
using test::refusal;

inline constexpr Terminal to_pipe;
inline constexpr Terminal to_terminal{.terminal = true};

inline Terminal screen_of(std::size_t width) { return {.terminal = true, .width = width}; }

/// A request for `search`, which is of topic "t" unless it names others.
inline scan::ReadRequest reading(query::Search search = {}) {
  if (search.topics.empty()) search.topics = {"t"};
  return {.search = std::move(search)};
}

/// Prints records as offset 7 of partition 2 of topic "t".
class PrintingTest : public testing::Test {
 protected:
  std::string print(const OutputFormat& form, wire::RawRecord raw) {
    raw.offset = 7;
    record.reset(raw, "t", 2, serdes);
    std::string out;
    must(form.renderer()->render(record, out));
    return out;
  }

  serde::Serdes serdes;
  record::RecordView record;
};

}  // namespace sluice::output

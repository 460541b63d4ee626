#include "engine/produce/export_source.h"

#include <gmock/gmock.h>

#include "engine/produce/support.h"
#include "support/expect.h"

namespace sluice::produce {
namespace {

using test::export_line;

TEST(ExportSource, RefusesByLine) {
  const std::pair<std::string, std::string> cases[] = {
      {export_line(1) + export_line(5) + export_line(9) + export_line(5, "w"),
       "lines 2 and 4 are different"},
      {export_line(1) + R"({"format":1,"key":null,"value":null})",
       "line 2: a record to read needs"},
      {export_line(1, "v", 2'000'000'000), "line 1: the topics have more than"},
  };
  for (const auto& [file, message] : cases) {
    for (const std::size_t memory : {1UL, mib}) {
      test::StringFeed feed(file);
      test::Warnings warnings;
      EXPECT_THAT(test::refusal(open_export(feed, warnings.warner, memory)),
                  testing::StartsWith(message));
    }
  }
}

}  // namespace
}  // namespace sluice::produce

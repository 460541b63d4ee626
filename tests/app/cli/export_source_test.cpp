#include "engine/produce/export_source.h"

#include <gmock/gmock.h>

#include "base/text/dice.h"
#include "engine/produce/export.h"
#include "engine/produce/support.h"
#include "engine/record/record.h"
#include "engine/scan/read.h"
#include "support/expect.h"

namespace sluice::produce {
namespace {

using test::must;
using testing::HasSubstr;

std::string line_of(client::Offset offset, const std::string& value = "v",
                    client::PartitionId partition = 0) {
  const wire::RawHeader headers[] = {{"h", value}, {"", std::nullopt}};
  std::string line;
  append_export(line, "t", offset, {partition, offset % 1000, "", value, headers});
  return line;
}

/// Collects records as export lines.
class LineSink final : public scan::Sink {
 public:
  std::unique_ptr<scan::Renderer> renderer() override { return std::make_unique<Lines>(); }
  Result<> write(std::string_view rendered) override {
    lines += rendered;
    return {};
  }
  bool tick(const scan::Progress& /*progress*/) override { return true; }

  std::string lines;

 private:
  struct Lines final : scan::Renderer {
    Result<> render(record::RecordView& record, std::string& out) override {
      append_export(out, record.topic(), record.offset(),
                    {record.partition(), record.timestamp(), record.key().bytes(),
                     record.value().bytes(), must(record.headers())});
      return {};
    }
  };
};

std::string read_lines(client::Source& source, scan::ReadRequest request) {
  request.topics = {"t"};
  LineSink sink;
  EXPECT_EQ(must(scan::read(request, source, sink)).stop, scan::Stop::End);
  return sink.lines;
}

TEST(ExportSource, SortsLinesInAnyOrderWithAnyMemory) {
  test::Dice dice(3);
  for (const std::size_t memory : {1UL, 700UL, 20 * kib, 16 * mib}) {
    std::map<client::Offset, std::string> distinct;
    std::string file;
    for (int i = 0; i < 1500; ++i) {
      // Some gaps are too wide for one batch.
      const auto offset = static_cast<client::Offset>(dice.below(900) + (dice.below(2) << 33));
      file += distinct[offset] = line_of(offset, std::string(offset % 500, 'v'), 2);
    }
    std::string forward;
    std::string backward;
    std::string late;
    for (const auto& [offset, line] : distinct) {
      forward += line;
      backward.insert(0, line);
      if (offset % 1000 >= 700) late += line;
    }
    test::StringFeed feed(file);
    test::Warnings warnings;
    const auto source = must(open_export(feed, warnings.warner, memory));
    EXPECT_THAT(warnings.told,
                testing::ElementsAre(HasSubstr(formatted(" {} lines", 1500 - distinct.size()))));
    EXPECT_TRUE(read_lines(*source, {}) == forward) << memory;
    EXPECT_TRUE(read_lines(*source, {.newest = true}) == backward) << memory;
    EXPECT_TRUE(read_lines(*source, {.start = scan::StartTime{700}}) == late) << memory;
  }
}

TEST(ExportSource, RefusesByLine) {
  const std::pair<std::string, std::string> cases[] = {
      {line_of(1) + line_of(5) + line_of(9) + line_of(5, "w"), "lines 2 and 4 are different"},
      {line_of(1) + R"({"format":1,"key":null,"value":null})", "line 2: a record to read needs"},
      {line_of(1, "v", 2'000'000'000), "line 1: the topics have more than"},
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

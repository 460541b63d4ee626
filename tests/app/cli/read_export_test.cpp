#include <gmock/gmock.h>

#include "base/text/dice.h"
#include "engine/produce/export_source.h"
#include "engine/produce/support.h"
#include "engine/record/record.h"
#include "engine/scan/read.h"
#include "formats/export/export.h"
#include "support/expect.h"

// `read --file` scans an export as it would a cluster. Only the command line joins the two layers.

namespace sluice::produce {
namespace {

using test::must;
using testing::HasSubstr;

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
      exports::append_export(out, record.topic(), record.offset(),
                             {record.partition(), record.timestamp(), record.key().bytes(),
                              record.value().bytes(), must(record.headers())});
      return {};
    }
  };
};

std::string read_lines(client::Source& source, query::Search search) {
  search.topics = {"t"};
  LineSink sink;
  EXPECT_EQ(must(scan::read({.search = std::move(search)}, source, sink)).stop, scan::Stop::End);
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
      file += distinct[offset] = test::export_line(offset, std::string(offset % 500, 'v'), 2);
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
    EXPECT_TRUE(read_lines(*source, {.from = 700}) == late) << memory;
  }
}

}  // namespace
}  // namespace sluice::produce

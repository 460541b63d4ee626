#include "engine/query/cursor.h"

#include <gtest/gtest.h>

#include "support/expect.h"

namespace sluice::query {
namespace {

using test::must;
using test::refusal;

Cursor sample() {
  return {{.newest = true,
           .isolation = client::Isolation::Uncommitted,
           .times = {5, 1'760'000'000'000},
           .first_offset = 2,
           .window = 7},
          {{"orders", "0123456789abcdef", 3, {{0, {2, 300}}, {2, {50'000'000, client::no_end}}}}}};
}

TEST(Cursor, FormatOneStaysReadable) {
  const std::string stored =
      "c1.DQqAgOaCuWYCBwEGb3JkZXJzEDAxMjM0NTY3ODlhYmNkZWYDAgACrAICgOHrF___________f_krSZk";
  EXPECT_EQ(must(decode_cursor(stored)), sample());
  EXPECT_EQ(encode_cursor(sample()), stored);
}

TEST(Cursor, SurvivesQuotesAndWrapping) {
  std::string text = encode_cursor(sample());
  text.insert(20, "\r\n  ");
  EXPECT_EQ(must(decode_cursor('"' + text + "\"\n")), sample());
}

TEST(Cursor, EveryCutOrChangedOneIsRefused) {
  const std::string whole = encode_cursor(sample());
  for (std::size_t at = 0; at + 1 < whole.size(); ++at) {
    EXPECT_FALSE(decode_cursor(whole.substr(0, at))) << at;
    std::string changed = whole;
    changed[at] = changed[at] == 'A' ? 'B' : 'A';
    EXPECT_FALSE(decode_cursor(changed)) << at;
  }
}

TEST(Cursor, RefusalsSayWhatItWas) {
  EXPECT_EQ(refusal(decode_cursor("null")), "that is not a cursor");
  EXPECT_EQ(refusal(decode_cursor("c2.AAAA")), "the cursor comes from a newer Sluice");
  EXPECT_EQ(refusal(decode_cursor("c1.AAAA")), "the cursor is damaged or cut short");
}

}  // namespace
}  // namespace sluice::query

#include "engine/record/record.h"

#include <gtest/gtest.h>

#include "formats/serde/built_in.h"
#include "support/expect.h"

namespace sluice::record {
namespace {

using test::must;
using test::refusal;

/// Counts its calls, and fails as a serde does whose registry is out of reach.
class RemoteSerde final : public serde::Serde {
 public:
  explicit RemoteSerde(int& calls) : calls_(&calls) {}

  [[nodiscard]] std::string_view name() const override { return "remote"; }

  [[nodiscard]] Result<serde::Decoded> decode(const serde::DecodeInput& input,
                                              serde::Scratch& /*scratch*/) const override {
    ++*calls_;
    if (input.bytes == "down") return fail(Fault::Unavailable, "out of reach");
    return serde::Decoded{.text = "[1]", .schema_id = input.record->offset};
  }

 private:
  int* calls_;
};

class RecordTest : public testing::Test {
 protected:
  void load(const wire::RawRecord& raw) { record.reset(raw, "orders", 3, serdes); }

  serde::Serdes serdes;
  RecordView record;
  int calls = 0;
};

TEST_F(RecordTest, KnowsItsPlace) {
  load({.offset = 7, .timestamp = 99, .key = "k"});
  EXPECT_EQ(record.topic(), "orders");
  EXPECT_EQ(record.partition(), 3);
  EXPECT_EQ(record.offset(), 7);
  EXPECT_EQ(record.timestamp(), 99);
  EXPECT_EQ(record.key().bytes(), "k");
}

TEST_F(RecordTest, DecodesLazilyAndOnce) {
  serdes.key = serdes.value = std::make_shared<RemoteSerde>(calls);
  load({.offset = 7, .key = "k", .value = "v"});
  EXPECT_EQ(calls, 0);
  EXPECT_EQ(must(record.value().decode())->schema_id, 7);
  EXPECT_TRUE(must(record.value().json()).has_value());
  EXPECT_EQ(must(record.value().decode())->text, "[1]");
  EXPECT_EQ(calls, 1);
}

TEST_F(RecordTest, ANullSkipsTheSerde) {
  serdes.value = std::make_shared<RemoteSerde>(calls);
  load({.key = ""});
  EXPECT_EQ(must(record.value().decode())->text, std::nullopt);
  EXPECT_FALSE(must(record.value().json()).has_value());
  EXPECT_EQ(must(record.key().decode())->text, "");
  EXPECT_EQ(calls, 0);
}

TEST_F(RecordTest, ASerdeThatCannotTellFailsTheDecode) {
  serdes.value = std::make_shared<RemoteSerde>(calls);
  load({.value = "down"});
  EXPECT_EQ(refusal(record.value().decode()), "out of reach");
  EXPECT_EQ(refusal(record.value().json()), "out of reach");
}

TEST_F(RecordTest, FallsBackToTextAndCountsIt) {
  serdes.key = serdes.value = serde::find("int32");
  load({.key = "ab\xFF", .value = "x"});
  const DecodedText& key = *must(record.key().decode());
  EXPECT_EQ(key.text, "ab\uFFFD");
  EXPECT_EQ(key.serde, "string");
  EXPECT_EQ(key.note, "int32 needs 4 bytes and found 3");
  EXPECT_EQ(record.fallbacks(), 1);

  load({.key = "cust"});
  EXPECT_EQ(record.fallbacks(), 0);
  const DecodedText& next = *must(record.key().decode());
  EXPECT_EQ(next.serde, "int32");
  EXPECT_EQ(next.note, "");
  EXPECT_EQ(record.fallbacks(), 0);
}

TEST_F(RecordTest, ForgetsTheLastDocument) {
  load({.value = "{\"a\":\"\xFF\"}"});
  EXPECT_TRUE(must(record.value().json()).has_value());
  load({.value = "{"});
  EXPECT_FALSE(must(record.value().json()).has_value());
}

TEST_F(RecordTest, ParsesHeadersWhenAsked) {
  load({.headers = "\x04\x02h\x02x\x02h\x01"});
  const std::vector<wire::RawHeader> expected{{.name = "h", .value = "x"}, {.name = "h"}};
  EXPECT_TRUE(std::ranges::equal(must(record.headers()), expected));
  load({});
  EXPECT_TRUE(must(record.headers()).empty());
  load({.headers = "\x04\x02h"});
  EXPECT_EQ(record.headers().error().fault, Fault::Corrupt);
}

}  // namespace
}  // namespace sluice::record

#include "engine/scan/wanted_key.h"

#include <gtest/gtest.h>

#include "engine/record/record.h"
#include "formats/serde/built_in.h"
#include "support/expect.h"

namespace sluice::scan {
namespace {

using test::must;

bool wants_bytes(std::string_view serde, const std::string& typed, NullableBytes stored) {
  const serde::Serdes serdes{.key = serde::find(serde)};
  const WantedKey key = must(WantedKey::make(typed, *serdes.key));
  record::RecordView record;
  record.reset({.key = stored}, "topic", 0, serdes);
  WantedKey::Memory memory;
  return key.may_hold({.key = stored}) && must(key.holds(record.key(), memory));
}

bool wants(const std::string& typed, std::string_view document) {
  schema::Warnings none;
  return wants_bytes("msgpack", typed, must(serde::find("msgpack")->encode(document, none)));
}

TEST(WantedKey, IsTheBytesUnderASimpleSerde) {
  EXPECT_TRUE(wants_bytes("int16", "258", "\1\2"));
  EXPECT_FALSE(wants_bytes("int16", "258", "\1\2\3"));
  EXPECT_FALSE(wants_bytes("string", "k", "K"));
  EXPECT_FALSE(wants_bytes("string", "", std::nullopt));
}

TEST(WantedKey, IsAnyFormOfADocument) {
  EXPECT_TRUE(wants(R"({"b": [1, 2], "a": 5.0})", R"({"a":5,"b":[1,2]})"));
  EXPECT_TRUE(wants(R"({"id":7})", R"({"id":"7","zone":null,"shard":0,"tag":""})"));
  EXPECT_TRUE(wants(R"({"id":7,"zone":null})", R"({"id":7})"));
  EXPECT_TRUE(wants("bin-4", R"("bin-4")"));
  EXPECT_TRUE(wants(R"("bin-4")", R"("bin-4")"));
  EXPECT_TRUE(wants("7", R"("7")"));
  EXPECT_TRUE(wants_bytes("msgpack", "7", "\xCC\x07"));
  EXPECT_TRUE(wants_bytes("msgpack", "\xC1 fell back", "\xC1 fell back"));

  EXPECT_FALSE(wants(R"({"id":7})", R"({"id":7,"zone":"east"})"));
  EXPECT_FALSE(wants(R"({"id":7,"zone":"east"})", R"({"id":7})"));
  EXPECT_FALSE(wants("[1,2]", "[2,1]"));
  EXPECT_FALSE(wants("bin-4", R"("BIN-4")"));
  EXPECT_FALSE(wants("7", R"("007")"));
  EXPECT_FALSE(wants(R"({"id":7})", R"({"id":"007"})"));
  EXPECT_FALSE(wants(R"({"id":7})", R"({"id":7,"zone":"000"})"));
  EXPECT_FALSE(wants("9007199254740993", "9007199254740992"));
}

TEST(WantedKey, RefusesADocumentThatIsMistyped) {
  EXPECT_FALSE(WantedKey::make("{id:7}", *serde::find("msgpack")));
}

}  // namespace
}  // namespace sluice::scan

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/scan/memory_source.h"
#include "engine/scan/reading.h"
#include "formats/serde/built_in.h"
#include "support/expect.h"

namespace sluice::scan {
namespace {

using namespace std::string_literals;
using serde::Side;
using testing::ElementsAre;
using testing::IsEmpty;

ReadRequest searching(const std::string& condition) {
  return {.filter = test::must(filter::CompiledFilter::compile({.conditions = {condition}}))};
}

/// What a read could not look into, which has to be the same in both directions.
std::vector<Unsearched> unsearched_in(std::vector<test::StoredRecord> records,
                                      ReadRequest request) {
  for (std::size_t at = 0; at < records.size(); ++at)
    records[at].offset = records[at].timestamp = static_cast<Offset>(at);
  test::MemorySource source(1);
  source.logs[0].append(std::move(records));
  const Summary forward = test::read_places(request, source).summary;
  request.search.newest = true;
  EXPECT_EQ(test::read_places(request, source).summary.unsearched, forward.unsearched);
  EXPECT_EQ(forward.thorough(true, false), forward.unsearched.empty());
  return forward.unsearched;
}

Unsearched of_values(PayloadFormat format, std::uint64_t count = 1) {
  return {"t", Side::Value, format, count};
}

ReadRequest under_serde(ReadRequest request, std::string_view serde) {
  request.decoding = [serde](const std::string&) {
    return Decoding{.serdes = {.value = serde::find(serde)}, .value_chosen = true};
  };
  return request;
}

TEST(Unsearched, BinaryValuesAreCountedWithOrWithoutThePrefilter) {
  const std::pair<std::string, PayloadFormat> cases[] = {
      {"\x1f\x8b\x08\0data"s, PayloadFormat::Gzip},
      {"H4sIAAAAAAAA", PayloadFormat::Base64Gzip},
      {"\x28\xb5\x2f\xfd\x04", PayloadFormat::Zstd},
      {"\x04\x22\x4d\x18", PayloadFormat::Lz4},
      {"\x82SNAPPY\0"s, PayloadFormat::Snappy},
      {"{\0\"\0a\0\"\0}\0"s, PayloadFormat::Utf16},
      {"\0{\0}"s, PayloadFormat::Utf16},
      {"\xff\xfe{\0}\0"s, PayloadFormat::Utf16},
      {"\xac\xed\0\x05sr"s, PayloadFormat::Java},
      {"\0\0\0\0\7\6elm"s, PayloadFormat::Framed},
      {"\n$00112233-4455-6677-8899-aabbccddeeff\x10z", PayloadFormat::Binary},
      {"\x81\xa1x\xa1y", PayloadFormat::Binary},
      {"\6elm", PayloadFormat::Binary}};
  for (const auto& [value, format] : cases) {
    for (const char* condition : {"$.sku = oak", "value contains oak", "value matches oak|ash"}) {
      EXPECT_THAT(unsearched_in({{.value = value}, {.value = "{}"}, {}, {.value = value}},
                                searching(condition)),
                  ElementsAre(of_values(format, 2)))
          << condition << ' ' << name_of(format);
    }
  }
}

TEST(Unsearched, TextIsSearchedAsText) {
  EXPECT_THAT(
      unsearched_in({{.value = "\x1b[31mred\tline\r\n"}, {.value = "Тромсё, 東京"}, {.value = ""}},
                    searching("value contains oak")),
      IsEmpty());
}

TEST(Unsearched, APathNeedsSomeJson) {
  const ReadRequest path = searching("$.sku = oak");
  EXPECT_THAT(unsearched_in({{.value = "<sku>oak</sku>"}, {.value = "a,b"}}, path),
              ElementsAre(of_values(PayloadFormat::Text, 2)));
  EXPECT_THAT(unsearched_in({{.value = "a,b"}}, under_serde(path, "string")),
              ElementsAre(of_values(PayloadFormat::Text)));
  EXPECT_THAT(unsearched_in({{.value = "a,b"}}, under_serde(path, "hex")),
              ElementsAre(of_values(PayloadFormat::Text)));
  EXPECT_THAT(
      unsearched_in({{.value = "sku oak sold"}, {.value = "saw {elm}"}, {.value = " {}\n"}}, path),
      IsEmpty());
  EXPECT_THAT(unsearched_in({{.value = "7"}}, searching("$ > 9")), IsEmpty());
}

TEST(Unsearched, BrokenJsonCountsWhenItMayHoldTheMatch) {
  for (const char* value :
       {R"({"sku":"oak")", "{'sku':'oak'}", R"(INFO {"sku":"oak"})", R"("{\"sku\":\"oak\"}")"}) {
    EXPECT_THAT(unsearched_in({{.value = value}, {.value = "{}"}}, searching("$.sku = oak")),
                ElementsAre(of_values(PayloadFormat::BrokenJson)));
    EXPECT_THAT(unsearched_in({{.value = value}, {.value = "{}"}}, searching("$.sku = elm")),
                IsEmpty());
  }
}

TEST(Unsearched, JsonInAStringCountsWhenThePathLeadsIntoIt) {
  const char* const value = R"({"after":"{\"sku\":\"oak\"}","item":{"sku":"elm"}})";
  EXPECT_THAT(unsearched_in({{.value = value}}, searching("$.after.sku = oak")),
              ElementsAre(of_values(PayloadFormat::BrokenJson)));
  EXPECT_THAT(unsearched_in({{.value = value}}, searching("$.item.sku = oak")), IsEmpty());
}

TEST(Unsearched, WhatASerdeCouldNotReadCounts) {
  EXPECT_THAT(unsearched_in({{.value = "1234"}, {.value = "12"}, {.value = "12345"}},
                            under_serde(searching("value = 7"), "int32")),
              ElementsAre(of_values(PayloadFormat::Unfit), of_values(PayloadFormat::Partial)));
  EXPECT_THAT(
      unsearched_in({{.value = "\6elm"}}, under_serde(searching("value contains oak"), "string")),
      IsEmpty());
}

TEST(Unsearched, OnlyWhatTheSearchReadsCounts) {
  const std::vector<test::StoredRecord> records{{.key = "\0\0\0\1"s, .value = "{}"},
                                                {.key = "k", .value = "\x1f\x8b"}};
  const Unsearched key{"t", Side::Key, PayloadFormat::Binary, 1};
  EXPECT_THAT(unsearched_in(records, searching("key = oak")), ElementsAre(key));
  EXPECT_THAT(unsearched_in(records, {.search = {.key = "1"}}), ElementsAre(key));
  for (const char* condition : {"header:h = oak", "value missing"})
    EXPECT_THAT(unsearched_in(records, searching(condition)), IsEmpty());
  ReadRequest early = searching("$.sku = oak");
  early.search.to = 0;
  EXPECT_THAT(unsearched_in(records, early), IsEmpty());
}

}  // namespace
}  // namespace sluice::scan

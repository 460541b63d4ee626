// What Kafka's own classes write is checked in tests/peers. These are the records that they do not.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formats/serde/converting.h"

namespace sluice::serde {
namespace {

using test::must;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

Decoded decode(Side side, NullableBytes key, Bytes value, Scratch& scratch) {
  const wire::RawRecord record{.key = key, .value = value};
  const Bytes bytes = side == Side::Key ? *key : value;
  return must(find("consumer-offsets")->decode({bytes, side, &record}, scratch));
}

std::string key(std::string_view digits) {
  Scratch scratch;
  return shown(decode(Side::Key, hex(digits), "", scratch));
}

std::string value(std::string_view type, std::string_view digits) {
  Scratch scratch;
  return shown(decode(Side::Value, hex(type), hex(digits), scratch));
}

std::string sized(const std::string& digits) {
  return formatted("{:08X} {}", hex(digits).size(), digits);
}

/// Version 0 of a classic group with one member.
std::string group(std::string_view protocol_type, const std::string& subscription,
                  const std::string& assignment) {
  return formatted("0000 {:04X} {} 00000007 FFFF FFFF 00000001 00016D 000163 000168 00002710 {} {}",
                   protocol_type.size(), read("hex", protocol_type), sized(subscription),
                   sized(assignment));
}

const std::string topic_id = "FFFFFFFF 00000000 00000000 00000001";
const std::string commit = "0004 000000000000002A 00000005 026D 00000000000003E8";
const std::string tagged_commit = commit + "01 00 10" + topic_id;
const std::string subscribed = "00000001 000174 FFFFFFFF 00000001 000174 00000001 00000002";
const std::string assigned = "00000001 000174 00000002 00000000 00000002 00000001 FF";

TEST(ConsumerOffsets, KeysNameTheirTypeAndGroup) {
  const std::string text = R"({"type":"offset_commit","group":"g","topic":"t","partition":3})";
  EXPECT_EQ(key("0000 000167 000174 00000003"), text);
  EXPECT_EQ(key("0001 000167 000174 00000003"), text);
  EXPECT_EQ(key("0002 000167"), R"({"type":"group_metadata","group":"g"})");
  EXPECT_EQ(key("0005 000167 00016D"),
            R"({"type":"consumer_group_member_metadata","group":"g","member_id":"m"})");
  EXPECT_EQ(key("0009 000167"), R"({"type":"share_group_partition_metadata","group":"g"})");
}

TEST(ConsumerOffsets, CommitsShowTheFieldsOfTheirVersion) {
  for (const char* type : {"0000", "0001"}) {
    EXPECT_EQ(value(type, "0001 000000000000002A 0000 00000000000003E8 00000000000007D0"),
              R"({"offset":42,"metadata":"","commit_timestamp":1000,"expire_timestamp":2000})");
    EXPECT_EQ(value(type, tagged_commit),
              R"({"offset":42,"leader_epoch":5,"metadata":"m","commit_timestamp":1000,)"
              R"("topic_id":"_____wAAAAAAAAAAAAAAAQ"})");
  }
}

TEST(ConsumerOffsets, ConsumersShowTheirSubscriptionAndAssignment) {
  EXPECT_EQ(
      value("0002", group("consumer", "0003" + subscribed + "00000006 000172", "0000" + assigned)),
      R"({"protocol_type":"consumer","generation":7,"protocol":null,"leader":null,)"
      R"("members":[{"member_id":"m","client_id":"c","client_host":"h",)"
      R"("session_timeout":10000,"subscription":{"topics":["t"],"user_data":null,)"
      R"("owned_partitions":[{"topic":"t","partitions":[2]}],"generation_id":6,)"
      R"("rack_id":"r"},"assignment":{"assigned_partitions":[{"topic":"t",)"
      R"("partitions":[0,2]}],"user_data":"/w=="}}]})");
  EXPECT_THAT(value("0002", group("consumer", "0001" + subscribed, "")),
              EndsWith(R"("partitions":[2]}]},"assignment":null}]})"));
  EXPECT_THAT(value("0002", group("consumer", "", "0009" + assigned + "01")),
              EndsWith(R"("/w=="}}]} [consumer-offsets left the end of a field unread])"));
}

TEST(ConsumerOffsets, OtherProtocolsStayBase64) {
  EXPECT_THAT(value("0002", group("connect", "0000 00000000 FFFFFFFF", "")),
              EndsWith(R"("subscription":"AAAAAAAA/////w==","assignment":""}]})"));
  EXPECT_THAT(value("0002", group("consumer", "0000 7FFFFFFF", "")),
              HasSubstr(R"("subscription":"AAB/////","assignment":null}]} [a subscription or)"));
}

TEST(ConsumerOffsets, ReadsWhatOtherReleasesWrite) {
  EXPECT_EQ(value("0009", "0000 01 00"), R"({"topics":[]})");
  EXPECT_EQ(value("000B", "0000 00000002 00"), R"({"epoch":2})");
  EXPECT_EQ(value("000F", "0000 01 02" + topic_id + "0274 00 00"),
            R"({"initialized_topics":[],"deleting_topics":[{"topic_id":"_____wAAAAAAAAAAAAAAAQ",)"
            R"("topic_name":"t"}]})");
  for (const char* type : {"0006", "000C", "0014"}) {
    EXPECT_EQ(value(type, "0000 00000002 01 00 08 00000000000003E8"),
              R"({"assignment_epoch":2,"assignment_timestamp":1000})");
  }
}

TEST(ConsumerOffsets, NotesWhatItLeavesOut) {
  EXPECT_THAT(value("0001", commit + "01 09 01 FF"),
              EndsWith("1000} [consumer-offsets left out tagged fields it does not know]"));
  EXPECT_THAT(value("0001", commit + "00 FF"),
              EndsWith("1000} [consumer-offsets left 1 of 26 bytes unread]"));
  EXPECT_THAT(key("0002 0001FF"), HasSubstr("\"\uFFFD\"} [bytes that are not UTF-8"));
}

TEST(ConsumerOffsets, UnknownTypesAndVersionsGiveNoText) {
  for (const char* type : {"", "00", "0012", "0018", "FFFF"}) {
    EXPECT_EQ(key(type), "- [consumer-offsets does not know the record's type]");
    EXPECT_EQ(value(type, commit), key(type));
  }
  for (const char* digits : {"", "00", "0005 00", "FFFF 00"}) {
    EXPECT_EQ(value("0001", digits), "- [consumer-offsets does not know the value's version]");
  }
  Scratch scratch;
  EXPECT_EQ(shown(decode(Side::Value, std::nullopt, hex(commit), scratch)),
            "- [consumer-offsets cannot read a value that has no key]");
}

TEST(ConsumerOffsets, BrokenRecordsGiveNoText) {
  const std::string broken = "- [consumer-offsets could not read the record: ";
  EXPECT_EQ(key("0002 FFFF"), broken + "a field is null that may not be]");
  EXPECT_EQ(value("0001", commit + "02 09 00 09 00"), broken + "its tags are out of order]");
  EXPECT_EQ(value("0001", commit + "01 00 01 FF"), broken + "it is cut short]");
  EXPECT_THAT(value("0001", commit + "FFFFFFFF0F"), StartsWith(broken));
  EXPECT_THAT(value("0007", "0000 FFFFFFFF0F"), StartsWith(broken));
}

TEST(ConsumerOffsets, DamagedRecordsGiveJsonOrAReason) {
  const std::pair<std::string, std::string> samples[] = {
      {hex("0001 000167 000174 00000003"), hex(tagged_commit)},
      {hex("0002 000167"), hex(group("consumer", "0001" + subscribed, "0000" + assigned))},
      {hex("0005 000167 00016D"),
       hex("0000 00 00 0263 0268 02 0274 00 00002710 00 01 00 0B 01 00002710 02 0272 01 00 00")},
      {hex("0007 000167 00016D"), hex("0000 02" + topic_id + "02 00000001 00 00")},
  };
  test::Dice dice(11);
  Scratch scratch;
  json::Parser parser;
  for (const auto& [whole_key, whole_value] : samples) {
    ASSERT_EQ(decode(Side::Value, whole_key, whole_value, scratch).note, "");
    for (int round = 0; round < 5000; ++round) {
      const std::string some_key = dice.one_in(4) ? mutated(whole_key, dice) : whole_key;
      const std::string some_value = mutated(whole_value, dice);
      for (const Side side : {Side::Key, Side::Value}) {
        ASSERT_TRUE(is_json_or_explained(decode(side, some_key, some_value, scratch), parser))
            << read("hex", some_key) << " / " << read("hex", some_value);
      }
    }
  }
}

}  // namespace
}  // namespace sluice::serde

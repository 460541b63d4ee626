#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "base/core/base64.h"
#include "base/text/dice.h"
#include "formats/protobuf/support.h"
#include "support/scratch.h"

namespace sluice::protobuf {
namespace {

using test::must;
using test::refusal;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view depot = R"(
  package depot;
  message Crate { int32 a = 1; }
  message Pallet { int32 b = 1; message Slat { int32 c = 1; } message Nail { int32 d = 1; } })";

TEST(Indexes, ChooseTheTypeToRead) {
  const auto codec = indexed(depot);
  EXPECT_EQ(read(codec, hex("00 08 01")), R"({"a":1})");
  EXPECT_EQ(read(codec, hex("02 00 08 01")), R"({"a":1})");
  EXPECT_EQ(read(codec, hex("02 02 08 01")), R"({"b":1})");
  EXPECT_EQ(read(codec, hex("04 02 02 08 01")), R"({"d":1})");
  for (const char* bad : {"", "02", "01 00", "02 01", "02 04", "04 00 00", "FE FF FF FF 0F 00"}) {
    EXPECT_EQ(read(codec, hex(bad)), "- [the message indexes name no type of the schema]") << bad;
  }
}

TEST(Indexes, AreThoseOfTheTypeThatTheSubjectIsNamedAfter) {
  const std::pair<const char*, const char*> cases[] = {
      {"yard-value", "00"},      {"depot.Crate", "00"},
      {"depot.Pallet", "02 02"}, {"my-yard-depot.Pallet", "02 02"},
      {"mydepot.Pallet", "00"},  {"depot.Pallet.Nail", "04 02 02"},
  };
  for (const auto& [subject, bytes] : cases) {
    EXPECT_EQ(must(write(indexed(depot, subject), "{}")), hex(bytes)) << subject;
  }
  EXPECT_EQ(must(write(indexed("message A {} message value {}", "yard-value"), "{}")), hex("00"));
}

TEST(Indexes, CountAMapsEntryOnlyWhereItIsSpelledOut) {
  const auto implied =
      indexed("message A { map<string, int32> m = 1; message B { int32 b = 1; } }", "A.B");
  EXPECT_EQ(must(write(implied, "{}")), hex("04 00 00"));
  EXPECT_EQ(read(implied, hex("04 00 00")), R"({"b":0})");
  EXPECT_EQ(read(implied, hex("04 00 02")), R"({"b":0})");

  const auto spelled = indexed(R"(
    message A {
      repeated .A.MEntry m = 1;
      message MEntry { option map_entry = true; string key = 1; int32 value = 2; }
      message B { int32 map_entry = 1; }
    })",
                               "A.B");
  EXPECT_EQ(must(write(spelled, R"({"map_entry":1})")), hex("04 00 02 08 01"));
  EXPECT_EQ(read(spelled, hex("00 0A 05 0A 01 6B 10 02")), R"({"m":{"k":2}})");
  EXPECT_THAT(read(spelled, hex("04 00 00")), StartsWith("- "));
}

constexpr std::string_view after_a_map = R"(
  message A {
    map<string, int32> m = 1;
    message B { int32 b = 1; int32 same = 3; }
    message C { int32 c = 2; int32 same = 3; }
  })";

// Java numbers B and C as 0 and 1, and Python as 1 and 2.
TEST(Indexes, ThatCanMeanTwoTypesGiveTheOneThatFitsOrNone) {
  const auto codec = indexed(after_a_map);
  EXPECT_EQ(read(codec, hex("04 00 00 18 07")), R"({"b":0,"same":7})");
  EXPECT_EQ(read(codec, hex("04 00 04 18 07")), R"({"c":0,"same":7})");
  EXPECT_EQ(read(codec, hex("04 00 02 08 07")), R"({"b":7,"same":0})");
  EXPECT_EQ(read(codec, hex("04 00 02 10 07")), R"({"c":7,"same":0})");
  for (const char* unsure : {"04 00 02", "04 00 02 18 07", "04 00 02 08 07 10 07"}) {
    EXPECT_THAT(read(codec, hex(unsure)), StartsWith("- [the message indexes can mean A.B or A.C"));
  }
}

TEST(Indexes, AllowForMapsThatStoodBetweenTheTypes) {
  // The registry's text has fields first, wherever the writer's file had them.
  const auto codec = indexed(R"(
    message A {
      map<string, int32> m = 1; map<string, int32> n = 2;
      message B { int32 b = 1; } message C { int32 c = 2; }
    })");
  EXPECT_EQ(read(codec, hex("04 00 02 08 07")), R"({"b":7})");
  EXPECT_EQ(read(codec, hex("04 00 04 10 07")), R"({"c":7})");
}

TEST(Indexes, AreNotWrittenWhereTheyWouldNotReadBack) {
  const auto codec = indexed(after_a_map, "A.C");
  EXPECT_EQ(must(write(codec, R"({"c":7})")), hex("04 00 02 10 07"));
  EXPECT_THAT(refusal(write(codec, R"({"same":7})")), HasSubstr("can mean A.B or A.C"));
}

TEST(Schema, ThatOnlyImportsAnotherStandsForIt) {
  const schema::SchemaSource references[] = {
      {"depot.proto", proto3(depot)}, {"alias.proto", proto3(R"(import public "depot.proto";)")}};
  const auto compile = [&](std::string_view body) {
    return compile_indexed({"main.proto", proto3(body)}, references, "depot.Pallet");
  };
  const auto codec = must(compile(R"(import public "alias.proto";)"));
  EXPECT_EQ(read(codec, hex("00 08 01")), R"({"a":1})");
  EXPECT_EQ(must(write(codec, R"({"b":1})")), hex("02 02 08 01"));
  EXPECT_THAT(refusal(compile(R"(import public "alias.proto"; import public "depot.proto";)")),
              HasSubstr("several public imports"));
  EXPECT_THAT(refusal(compile(R"(import public "absent.proto";)")), HasSubstr("absent.proto"));
}

TEST(Schema, HasConfluentsTypesUnderBothFolders) {
  for (const char* folder : {"type", "types"}) {
    const auto codec = indexed(formatted(R"(
      import "confluent/{0}/variant.proto"; import "confluent/{0}/decimal.proto";
      message A {{ confluent.type.Variant v = 1; confluent.type.Decimal d = 2; }})",
                                         folder));
    EXPECT_EQ(read(codec, hex("00 0A 06 0A 01 01 12 01 02")),
              R"({"v":{"metadata":"AQ==","value":"Ag=="}})");
  }
}

TEST(Schema, MayAllowNamesThatClashInJson) {
  const auto codec = indexed(R"(
    message A {
      option deprecated_legacy_json_field_conflicts = true;
      int32 unit_price = 1; int32 unitPrice = 2;
    })");
  EXPECT_EQ(read(codec, hex("00 08 01 10 02")), R"({"unit_price":1,"unitPrice":2})");
  EXPECT_EQ(must(write(codec, R"({"unitPrice":2})")), hex("00 10 02"));
}

TEST(Schema, ResolvesReferencesAtAnyDepthAndWellKnownImports) {
  const schema::SchemaSource references[] = {
      {"b.proto", proto3(R"(import "c.proto"; message B { C c = 1; })")},
      {"c.proto", proto3(R"(import "google/protobuf/duration.proto";
                            message C { google.protobuf.Duration wait = 1; })")}};
  const auto codec = must(compile_indexed(
      {"c.proto", proto3(R"(import "b.proto"; message A { B b = 1; })")}, references));
  EXPECT_EQ(read(codec, hex("00 0A 06 0A 04 0A 02 08 03")), R"({"b":{"c":{"wait":"3s"}}})");
}

TEST(Schema, HasWhatConfluentDoesNotRegister) {
  std::string text;
  for (const char* stem : {"calendar_period", "color", "date", "datetime", "dayofweek", "decimal",
                           "expr", "fraction", "interval", "latlng", "localized_text", "money",
                           "month", "phone_number", "postal_address", "quaternion", "timeofday"}) {
    text += formatted("import \"google/type/{}.proto\";", stem);
  }
  for (const char* stem : {"api", "descriptor", "field_mask", "java_features", "source_context"}) {
    text += formatted("import \"google/protobuf/{}.proto\";", stem);
  }
  const auto codec = indexed(text + R"(
    import "confluent/meta.proto";
    import "confluent/type/decimal.proto";
    option (unheard.of) = 1;
    message A {
      confluent.type.Decimal d = 1 [(confluent.field_meta) = { params: [{ key: "a" }] }];
      google.type.Money m = 2 [deprecated = true];
    })");
  EXPECT_EQ(read(codec, hex("00 0A 02 18 02 12 02 10 05")),
            R"({"d":{"value":"","precision":0,"scale":2},)"
            R"("m":{"currency_code":"","units":"5","nanos":0}})");
}

TEST(Schema, PrefersARegisteredFileToABuiltInOne) {
  const schema::SchemaSource own{
      "google/protobuf/timestamp.proto",
      proto3("package google.protobuf; message Timestamp { string s = 1; }")};
  const auto codec = must(compile_indexed({"", proto3(R"(
    import "google/protobuf/timestamp.proto";
    message A { google.protobuf.Timestamp t = 1; })")},
                                          {&own, 1}));
  EXPECT_EQ(read(codec, hex("00 0A 00")), R"({"t":{"s":""}})");
}

TEST(Schema, MayBeADescriptorInBase64) {
  const std::string field = sized(1, "n") + hex("18 01 20 01 28 05");
  const std::string file =
      sized(1, "a.proto") + sized(4, sized(1, "A") + sized(2, field)) + sized(12, "proto3");
  EXPECT_EQ(read(must(compile_indexed({"", base64_encode(file)})), hex("00 08 07")), R"({"n":7})");
}

TEST(Schema, RefusalsGiveTheFileTheLineAndTheCause) {
  const schema::SchemaSource references[] = {{"loop.proto", proto3(R"(import "loop.proto";)")},
                                             {"bad.proto", proto3("\n\nmessage {}")}};
  const std::pair<std::string, const char*> cases[] = {
      {"message A {\n int32 a = 1\n}", R"(main.proto, line 4: expected ";")"},
      {"message A {\n B b = 1; }", R"(main.proto, line 3: "B" is not defined)"},
      {"enum E { X = 0; }", "main.proto defines no message type"},
      {"import \"x.proto\"; message A { X x = 1; }",
       R"(main.proto, line 2: the import "x.proto" is not among the schema's references)"},
      {"import \"loop.proto\"; message A {}",
       R"(loop.proto, line 2: the import "loop.proto" is circular)"},
      {"import \"bad.proto\"; message A {}", "bad.proto, line 4: expected message name"},
      {test::repeated("message A {", 5000), "main.proto, line 2: reached maximum recursion"},
  };
  for (const auto& [body, message] : cases) {
    EXPECT_THAT(refusal(compile_indexed({"main.proto", proto3(body)}, references)),
                StartsWith(message));
  }
}

TEST(Schema, PrintsNothing) {
  testing::internal::CaptureStderr();
  EXPECT_TRUE(compile_indexed({"", R"(import "google/protobuf/any.proto"; message a_b {})"}));
  EXPECT_FALSE(compile_indexed({"", "message A { optional B b = 1; }"}));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(LocalFile, ReadsTheSameHoweverItWasSaved) {
  const test::Scratch folder;
  const std::string text = "syntax = \"proto3\";\r\n// note\r\nmessage A { int32 a = 1; }  ";
  std::string utf16 = "\xFF\xFE";
  for (const char c : text) utf16 += {c, '\0'};
  for (const std::string& saved : {text, "\xEF\xBB\xBF" + text, utf16}) {
    EXPECT_EQ(read(must(compile_file(folder.write("a.proto", saved), "", {})), hex("08 01")),
              R"({"a":1})");
  }
  EXPECT_THAT(refusal(compile_file(folder.path("none.proto"), "", {})), HasSubstr("none.proto"));
}

TEST(LocalFile, ChoosesATypeByAnyEndOfItsName) {
  const test::Scratch folder;
  const std::string path =
      folder.write("a.proto", proto3(depot) + "message Box { message Nail {} message Crate {} }");
  const auto type = [&](std::string_view name) {
    const auto codec = compile_file(path, name, {});
    return codec ? read(*codec, "") : codec.error().message;
  };
  EXPECT_EQ(type(""), R"({"a":0})");
  EXPECT_EQ(type("Crate"), R"({"a":0})");
  EXPECT_EQ(type("depot.Pallet"), R"({"b":0})");
  EXPECT_EQ(type("Slat"), R"({"c":0})");
  EXPECT_EQ(type("Pallet.Nail"), R"({"d":0})");
  EXPECT_THAT(type("Nail"), HasSubstr("several message types called Nail: depot.Pallet.Nail, "));
  EXPECT_THAT(type("let"), HasSubstr("no message type let; it has depot.Crate, depot.Pallet, "));
}

TEST(LocalFile, FindsImportsInTheGivenFoldersThenAboveItself) {
  const test::Scratch folder;
  std::filesystem::create_directories(folder.path("api/v1"));
  std::filesystem::create_directories(folder.path("vendor/api"));
  const std::string path =
      folder.write("api/v1/a.proto", proto3(R"(import "api/b.proto"; message A { B b = 1; })"));
  EXPECT_EQ(refusal(compile_file(path, "", {})),
            path + R"(, line 2: the import "api/b.proto" was not found; )"
                   "name the folder that it starts from with --proto-path");

  folder.write("api/b.proto", proto3("message B { bool above = 1; }"));
  folder.write("vendor/api/b.proto", proto3("message B { bool given = 1; }"));
  const std::string given[] = {folder.path("vendor")};
  EXPECT_EQ(read(must(compile_file(path, "", {})), hex("0A 00")), R"({"b":{"above":false}})");
  EXPECT_EQ(read(must(compile_file(path, "", given)), hex("0A 00")), R"({"b":{"given":false}})");
}

}  // namespace
}  // namespace sluice::protobuf

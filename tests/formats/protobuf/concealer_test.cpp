#include "formats/schema/concealer.h"

#include <gmock/gmock.h>
#include <google/protobuf/compiler/importer.h>
#include <google/protobuf/descriptor_database.h>
#include <google/protobuf/dynamic_message.h>
#include <gtest/gtest.h>

#include "formats/protobuf/maker.h"
#include "formats/protobuf/support.h"

namespace sluice::protobuf {
namespace {

namespace pb = google::protobuf;

using json::Kind;
using json::Node;
using schema::Guide;
using test::must;
using Outcome = schema::Concealer::Outcome;
using Names = std::set<std::string, std::less<>>;

/// Hides whole paths, such as `parts.0.sku`, and members of some names at any depth.
struct Listed final : Guide {
  Next into_member(Place from, std::string_view name) override {
    const std::string path =
        from == root ? std::string(name) : formatted("{}.{}", trail[from], name);
    trail.push_back(path);
    const auto place = static_cast<Place>(trail.size() - 1);
    if (paths.contains(path) || names.contains(name)) return {Step::Hidden, place};
    const auto below = paths.lower_bound(path + '.');
    const bool leads_on = below != paths.end() && below->starts_with(path + '.');
    return {leads_on || !names.empty() ? Step::Inside : Step::Clear, place};
  }

  Next into_element(Place from, std::int64_t index) override {
    return into_member(from, std::to_string(index));
  }

  [[nodiscard]] bool removes(Place /*hidden*/) const override { return removing; }

  std::optional<std::string_view> conceal(Place hidden,
                                          std::optional<std::string_view> text) override {
    calls.push_back(text ? formatted("{}={}", trail[hidden], *text) : trail[hidden]);
    return !blanks ? std::optional<std::string_view>("***") : std::nullopt;
  }

  Names paths;
  Names names;
  bool blanks = false;
  bool removing = false;
  std::vector<std::string> trail{""};
  std::vector<std::string> calls;
};

std::unique_ptr<schema::Concealer> concealer_of(const schema::CodecPtr& codec) {
  return codec->concealer();
}

/// The bytes that a reader gets, or nothing.
std::optional<std::string> served(schema::Concealer& concealer, Bytes bytes, Guide& guide) {
  std::string out = "ahead";
  const Outcome outcome = concealer.conceal(bytes, guide, out);
  const bool is_written = outcome == Outcome::Changed || outcome == Outcome::Stripped;
  EXPECT_TRUE(is_written ? out.starts_with("ahead") : out == "ahead");
  if (outcome == Outcome::Unfit) return std::nullopt;
  return is_written ? out.substr(5) : std::string(bytes);
}

std::optional<std::string> hiding(const schema::CodecPtr& codec, Bytes bytes, Names paths) {
  Listed guide;
  guide.paths = std::move(paths);
  return served(*concealer_of(codec), bytes, guide);
}

struct Case {
  const char* before;
  Names paths;
  const char* after;
  bool removing = false;
};

void expect_cases(const schema::CodecPtr& codec, std::initializer_list<Case> cases) {
  for (const Case& each : cases) {
    Listed guide;
    guide.paths = each.paths;
    guide.blanks = guide.removing = each.removing;
    const auto bytes = served(*concealer_of(codec), must(write(codec, each.before)), guide);
    ASSERT_TRUE(bytes) << each.before;
    EXPECT_EQ(read(codec, *bytes), read(codec, must(write(codec, each.after)))) << each.before;
  }
}

TEST(Concealing, FollowsThePathsOfTheJson) {
  expect_cases(
      sample("everything"),
      {{R"({"one_string":"s","one_bytes":"AA==","one_int64":4,"part":{"sku":"s"},"one_bool":true})",
        {"one_string", "one_bytes", "one_int64", "part"},
        R"({"one_string":"***","one_bool":true})"},
       {R"({"one_string":"s","many_string":["a","b"]})",
        {"one_string", "many_string.0"},
        R"({"many_string":["b"]})",
        true},
       {R"({"renamed":"s"})", {"otherName"}, R"({"renamed":"s"})"},
       {R"({"many_int32":[1,2,3],"loose":[4,5],"shades":["DARK"],"parts":[{"sku":"a"},{"sku":"b"}]})",
        {"many_int32.1", "loose.0", "shades", "parts.0", "parts.1.sku"},
        R"({"many_int32":[1,0,3],"loose":[0,5],"parts":[{},{"sku":"***"}]})"},
       {R"({"by_name":{"a":{"sku":"s"},"b":{"sku":"t"}},"by_int":{"-1":"s","1":"t"},
            "by_long":{"18446744073709551615":"DARK"},"by_flag":{"true":"AA=="}})",
        {"by_name.a.sku", "by_int.-1", "by_long.18446744073709551615", "by_flag.true"},
        R"({"by_name":{"a":{"sku":"***"},"b":{"sku":"t"}},"by_int":{"-1":"***","1":"t"},
            "by_long":{"18446744073709551615":"UNSET"},"by_flag":{"true":""}})"},
       {R"({"picked_number":4,"part":{"flag":true}})",
        {"picked_number", "part.word"},
        R"({"part":{"flag":true}})"}});
}

TEST(Concealing, RemovedItemsLeaveNoKeyAndNoCount) {
  const auto codec = sample("everything");
  expect_cases(
      codec,
      {{R"({"many_int32":[1,2,3],"loose":[4,5],"shades":["DARK"],"parts":[{"sku":"a"},{"sku":"b"}]})",
        {"many_int32.1", "loose.0", "shades.0", "parts.0"},
        R"({"many_int32":[1,3],"loose":[5],"parts":[{"sku":"b"}]})",
        true},
       {R"({"by_name":{"a":{"sku":"s"},"b":{"sku":"t"}},"by_int":{"1":"s"},"value":[1,[2],3]})",
        {"by_name.a", "by_int.1", "value.0", "value.1.0"},
        R"({"by_name":{"b":{"sku":"t"}},"value":[[],3]})",
        true}});

  Listed guide;
  guide.paths = {"by_int.1"};
  guide.blanks = guide.removing = true;
  const std::string entry = sized(42, hex("08 01") + sized(2, "secret"));
  EXPECT_EQ(served(*concealer_of(codec), entry + entry, guide), "");
  EXPECT_THAT(guide.calls, testing::ElementsAre("by_int.1"));
}

TEST(Concealing, FollowsWellKnownTypes) {
  const char* const any = R"({"any":{"@type":"x/probe.Part","sku":"s","sizes":[1]}})";
  expect_cases(
      sample("everything"),
      {{R"({"at":"2020-01-01T00:00:00Z","span":"3s","boxed_long":4,"boxed_strings":["a","b"]})",
        {"at", "span.seconds", "boxed_long", "boxed_strings.1"},
        R"({"span":"3s","boxed_strings":["a","***"]})"},
       {R"({"document":{"a":"s","b":[1,{"c":true}],"d":2},"value":[1,2]})",
        {"document.a", "document.b.1.c", "value.0"},
        R"({"document":{"a":"***","b":[1,{"c":"***"}],"d":2},"value":["***",2]})"},
       {R"({"document":{"a":"s"},"value":4})", {"document.a", "value"}, R"({"document":{}})", true},
       {R"({"span":{"seconds":4,"nanos":-5}})", {"span.seconds"}, R"({"span":{"nanos":-5}})"},
       {any, {"any.sku"}, R"({"any":{"@type":"x/probe.Part","sku":"***","sizes":[1]}})"},
       {any, {"any.@type"}, R"({"any":{}})"},
       {R"({"any":{"@type":"x/google.protobuf.StringValue","value":"s"}})",
        {"any.value"},
        R"({"any":{"@type":"x/google.protobuf.StringValue","value":"***"}})"}});
}

TEST(Concealing, EmptiesAForeignAnyThatAPathLeadsInto) {
  const std::string url = sized(1, "x/Foreign");
  const std::string bytes = sized(61, url + sized(2, sized(1, "secret")));
  EXPECT_EQ(hiding(sample("everything"), bytes, {"any.email"}), sized(61, url));
  EXPECT_EQ(hiding(sample("everything"), bytes, {"part"}), bytes);
}

TEST(Concealing, KeepsProto2Valid) {
  expect_cases(sample("legacy"),
               {{R"({"id":7,"grades":["COARSE"],"lid":{"metal":"s","hole":[{"size":1},{"size":2}]},
                     "[probe.sticker]":"s","floor":3})",
                 {"id", "city", "floor", "grades.0", "lid.metal", "lid.hole.0", "[probe.sticker]"},
                 R"({"id":0,"city":"***","grades":["FINE"],"[probe.sticker]":"***",
                     "lid":{"metal":"***","hole":[{},{"size":2}]}})"}});
  const auto nested = must(compile_indexed({"main.proto", R"(syntax = "proto2";
      message Outer { required Inner inner = 1; optional Loop loop = 2; }
      message Inner { required Pick pick = 1; optional int32 more = 2; }
      message Loop { required Loop again = 1; }
      enum Pick { HIGH = 9; LOW = 2; })"}));
  EXPECT_EQ(hiding(nested, hex("00 0A 04 08 02 10 01"), {"inner"}), hex("00 0A 02 08 09"));
  EXPECT_EQ(hiding(nested, hex("00"), {"inner"}), hex("00 0A 02 08 09"));
  EXPECT_EQ(hiding(nested, hex("00 12 00"), {"loop.again"}), std::nullopt);
}

TEST(Concealing, DropsWhatTheJsonNeverShows) {
  const auto part = sample("everything", "Part");
  const std::string secret = sized(1, "secret");
  const std::string stars = sized(1, "***");
  for (const std::string& bytes :
       {std::string(), secret + sized(1, ""), secret + sized(9, "secret"), hex("08 07"),
        hex("4B") + secret + hex("4C")}) {
    EXPECT_EQ(hiding(part, bytes, {"sku"}), stars);
  }
  EXPECT_EQ(hiding(part, sized(5, "secret") + hex("20 01"), {"word"}), hex("20 01"));
  EXPECT_EQ(hiding(part, sized(2, secret) + sized(2, sized(3, "\1")), {"inner.sku"}),
            sized(2, stars + sized(3, "\1")));
  EXPECT_EQ(hiding(part, sized(2, sized(9, "secret")), {"inner.other"}), sized(2, ""));

  // The key's upper half does not count, and the key may follow its value.
  Listed guide;
  guide.paths = {"by_int.1"};
  const std::string entries = sized(42, hex("08 01") + sized(2, "old")) +
                              sized(42, sized(2, "new") + hex("08 81 80 80 80 10"));
  EXPECT_EQ(served(*concealer_of(sample("everything")), entries, guide),
            sized(42, hex("08 81 80 80 80 10") + sized(2, "***")));
  EXPECT_THAT(guide.calls, testing::ElementsAre("by_int.1=new"));
}

TEST(Concealing, SaysWhetherAnythingIsHidden) {
  const auto concealer = concealer_of(sample("everything", "Part"));
  Listed guide;
  guide.paths = {"inner.sku"};
  std::string out;
  EXPECT_EQ(concealer->conceal(sized(1, "a"), guide, out), Outcome::Unchanged);
  EXPECT_EQ(concealer->conceal(sized(2, sized(1, "***")), guide, out), Outcome::Changed);
  EXPECT_EQ(concealer->conceal(sized(9, "unknown"), guide, out), Outcome::Stripped);
  EXPECT_EQ(concealer->conceal(sized(2, sized(9, "unknown")), guide, out), Outcome::Stripped);
  guide.paths = {"other"};
  EXPECT_EQ(concealer->conceal(sized(2, sized(9, "unknown")), guide, out), Outcome::Unchanged);
  guide.paths = {"inner"};
  EXPECT_EQ(concealer->conceal(sized(2, sized(9, "unknown")), guide, out), Outcome::Changed);
}

TEST(Concealing, KeepsTheMessageIndexes) {
  const auto two = indexed("message A { int32 n = 1; } message B { string s = 1; }");
  EXPECT_EQ(hiding(two, hex("02 02") + sized(1, "a"), {"s"}), hex("02 02") + sized(1, "***"));
  EXPECT_EQ(hiding(two, hex("02 04"), {"s"}), std::nullopt);
}

TEST(Concealing, RefusesWhatNoPathCanBeFollowedIn) {
  const auto part = sample("everything", "Part");
  EXPECT_EQ(hiding(part, sized(2, hex("0A 05")), {"inner"}), std::nullopt);
  std::string deep;
  for (int i = 0; i < max_nesting; ++i) deep = sized(2, deep);
  EXPECT_EQ(hiding(part, deep, {"other"}), deep);
  EXPECT_EQ(hiding(part, sized(2, deep), {"inner"}), std::nullopt);
  EXPECT_EQ(hiding(sample("everything", "google.protobuf.StringValue"), sized(1, "s"), {"value"}),
            std::nullopt);
}

/// Protobuf's own reader of one of the files in this folder.
class Library {
 public:
  Library(std::string_view stem, const std::string& type) {
    tree_.MapPath("", SLUICE_SOURCE_DIR "/tests/formats/protobuf");
    EXPECT_NE(pool_.FindFileByName(formatted("{}.proto", stem)), nullptr);
    prototype_ = factory_.GetPrototype(pool_.FindMessageTypeByName(type));
  }

  /// What it reads in `bytes`, as it writes that. Nothing if it refuses them.
  std::optional<std::string> reread(const std::string& bytes, bool may_have_unknown) const {
    const std::unique_ptr<pb::Message> message(prototype_->New());
    if (!message->ParsePartialFromString(bytes)) return std::nullopt;
    const std::size_t size = message->ByteSizeLong();
    message->DiscardUnknownFields();
    EXPECT_TRUE(may_have_unknown || message->ByteSizeLong() == size);
    return message->SerializePartialAsString();
  }

 private:
  pb::compiler::DiskSourceTree tree_;
  pb::DescriptorPoolDatabase built_in_{*pb::DescriptorPool::generated_pool()};
  pb::compiler::SourceTreeDescriptorDatabase files_{&tree_, &built_in_};
  pb::DescriptorPool pool_{&files_};
  pb::DynamicMessageFactory factory_;
  const pb::Message* prototype_ = nullptr;
};

/// Adds every value of a document by its path, but for those in members called one of `hidden`.
void flatten(Node node, const std::string& path, const Names& hidden,
             std::map<std::string, std::string>& values) {
  values[path] = node.is_container() ? node.text().substr(0, 1) : node.text();
  int index = 0;
  bool is_any = false;
  for (const Node child : node.children()) {
    const std::string name =
        node.kind() == Kind::Object ? std::string(child.name().text()) : std::to_string(index++);
    is_any = is_any || name == "@type";
    // A foreign `Any` loses its content, and one with no URL then has no member at all.
    const bool is_foreign = is_any && child.kind() == Kind::String &&
                            (name == "value" || (name == "@type" && child.text().empty()));
    if (!hidden.contains(name) && !is_foreign)
      flatten(child, formatted("{}/{}", path, name), hidden, values);
  }
}

class Concealment : public testing::TestWithParam<const char*> {
 protected:
  [[nodiscard]] std::optional<std::map<std::string, std::string>> visible(Bytes bytes) const {
    schema::Writer out;
    std::string note;
    if (!decoder->decode(bytes, out, note)) return std::nullopt;
    json::Parser parser;
    std::map<std::string, std::string> values;
    flatten(must(parser.parse(out.text())).value(), "", guide.names, values);
    return values;
  }

  /// Some names, of fields at any depth.
  void choose_secrets(bool blanks) {
    guide = {};
    guide.blanks = blanks;
    const ProtoMessage* type = &maker.root();
    for (std::size_t left = 1 + (type->fields.size() / 4); left > 0; --left) {
      const ProtoField& field = maker.dice.pick(type->fields);
      guide.names.insert(field.name);
      const ProtoMessage* inner = field.message;
      type = inner != nullptr && !inner->is_entry && !inner->name.starts_with("google.")
                 ? inner
                 : &maker.root();
    }
    maker.secrets = guide.names;
    concealer = concealer_of(codec);
  }

  schema::CodecPtr codec = sample(GetParam());
  std::unique_ptr<schema::Decoder> decoder = codec->decoder({}, json::Projection::whole());
  std::unique_ptr<schema::Concealer> concealer;
  Maker maker{formatted("{}/tests/formats/protobuf/{}.proto", SLUICE_SOURCE_DIR, GetParam()), 11};
  Listed guide;
};

constexpr int rounds = 60;
constexpr int payloads = 20;

TEST_P(Concealment, TakesWhatTheDecoderTakesAndKeepsTheRest) {
  const Library library(GetParam(), maker.root().name);
  int compared = 0;
  for (int i = 0; i < rounds * payloads; ++i) {
    if (i % payloads == 0) choose_secrets(maker.dice.one_in(3));
    const std::string bytes = maker.payload();
    SCOPED_TRACE(testing::PrintToString(bytes));
    const auto result = served(*concealer, bytes, guide);
    ASSERT_EQ(result.has_value(), visible(bytes).has_value());
    const auto before = result ? library.reread(bytes, true) : std::nullopt;
    if (!before) continue;
    const auto after = library.reread(*result, false);
    ASSERT_TRUE(after);
    ASSERT_EQ(visible(*after), visible(*before));
    ++compared;
  }
  EXPECT_GT(compared, rounds * payloads / 2);
}

TEST_P(Concealment, HiddenContentLeavesNoTrace) {
  int differed = 0;
  for (int i = 0; i < rounds * payloads; ++i) {
    if (i % payloads == 0) choose_secrets(maker.dice.one_in(3));
    const test::Dice start = maker.dice;
    const std::string one = maker.undamaged();
    maker.dice = start;
    const std::string other = maker.undamaged();
    const auto result = served(*concealer, one, guide);
    const auto twin = served(*concealer, other, guide);
    if (!result || !twin) continue;
    ASSERT_EQ(*result, *twin) << testing::PrintToString(one);
    ASSERT_FALSE(result->contains(Maker::canary));
    differed += one != other ? 1 : 0;
  }
  EXPECT_GT(differed, rounds * payloads / 4);
}

INSTANTIATE_TEST_SUITE_P(Protobuf, Concealment,
                         testing::Values("everything", "legacy", "edition", "computed"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace sluice::protobuf

#include "base/json/members.h"

#include <gmock/gmock.h>

#include "base/json/build.h"
#include "base/json/parser.h"
#include "support/expect.h"

namespace sluice::json {
namespace {

/// The first complaint about an order, or nothing.
std::string complaint(std::string_view text) {
  Parser parser;
  Members order(*test::must(parser.parse(text)));
  order.required_text("id");
  order.integer("count", 1, 9);
  for (Members& item : order.objects("items")) item.flag("paid");
  const auto failure = order.finish();
  return failure ? failure->error.message : "";
}

TEST(Members, NameTheFirstMistakeAndRepeatNothing) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {R"({"id":"a","count":null,"items":[{"paid":true}]})", ""},
      {R"(["secret"])", "the body: expected an object"},
      {R"({"count":0})", "id: it is required"},
      {R"({"id":"a","count":1.0})", "count: expected a whole number from 1 to 9"},
      {R"({"id":"a","id":"b"})", "id: it is given twice"},
      {R"({"id":"a","items":[{},{"paid":"secret"}]})", "items[1].paid: expected true or false"},
      {R"({"cuont":1})", "the body: it has an unknown member; did you mean count?"},
      {R"({"id":"a","items":[{"secret":1}]})",
       "items[0]: it has an unknown member; the members are paid"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(complaint(text), expected) << text;
}

TEST(Members, AFailureCarriesTheMemberAndTheReason) {
  Parser parser;
  Members body(*test::must(parser.parse(R"({"filter":{}})")));
  body.object("filter")->refuse("mode", "unknown: try regex");
  const Error error = body.finish()->error;
  EXPECT_EQ(error.message, "filter.mode: unknown: try regex");
  EXPECT_EQ(error.field(ErrorField::Member), "filter.mode");
  EXPECT_EQ(error.field(ErrorField::Cause), "unknown: try regex");
}

TEST(Object, WritesEveryKindOfValue) {
  Object object;
  object.add("text", "a\"\xFF")
      .add("none", std::optional<int>())
      .add_if("absent", std::optional<int>());
  object.add("list", std::vector<Object>(2)).add("empty", std::vector<int>()).merge({});
  object.merge(Object().add("real", 0.5).add("raw", Raw{"[1]"}).add("yes", true));
  EXPECT_EQ(object.text(),
            "{\"text\":\"a\\\"\uFFFD\","
            R"("none":null,"list":[{},{}],"empty":[],"real":0.5,"raw":[1],"yes":true})");
}

}  // namespace
}  // namespace sluice::json

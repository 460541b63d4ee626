#include "app/config/evidence.h"

#include "app/config/samples.h"
#include "base/json/parser.h"
#include "support/expect.h"

namespace sluice::config {
namespace {

using test::must;
using Said = std::vector<std::string>;

/// A topic whose schemas are spelt as documents too. A member named `text` is a string there.
struct Stocked {
  TopicMatch match = TopicMatch::Name;
  std::vector<std::string> records;
  std::vector<std::string> schemas;
};

schema::Shape traced(const std::string& document) {
  json::Parser parser;
  return shape_of_document(must(parser.parse(document)).value()).value().shape;
}

/// The findings on the first of `paths`, which a mask has on topics t0, t1 and so on.
Said said_of(const std::vector<std::string>& paths, const std::vector<Stocked>& topics,
             const std::optional<std::string>& gap = {}, bool is_starting = false) {
  std::deque<mask::FieldPath> compiled;
  std::vector<const mask::FieldPath*> hiding;
  hiding.reserve(paths.size());
  for (const auto& path : paths) {
    hiding.push_back(&compiled.emplace_back(must(mask::FieldPath::compile(path))));
  }
  const auto observe = [&](const schema::Shape& shape) {
    return PathObservation{fit_of(compiled[0], shape), near_fields(compiled[0], shape, hiding)};
  };
  std::vector<PathEvidence> all;
  for (const auto& [match, records, schemas] : topics) {
    PathEvidence evidence{.topic = formatted("t{}", all.size()), .match = match};
    for (const auto& schema : schemas) {
      schema::Shape shape = traced(schema);
      for (auto& node : shape.nodes) {
        for (const auto& member : node.members) {
          if (member.name == "text") shape.nodes[member.value].examples = {R"("")"};
        }
      }
      evidence.add_schema(observe(shape));
    }
    for (const auto& record : records) evidence.add_document(observe(traced(record)));
    all.push_back(std::move(evidence));
  }
  Said said;
  for (const auto& [level, message] : findings_on_path(all, gap, is_starting)) {
    said.push_back(formatted("{} {}", "EWN"[static_cast<int>(level)], message));
  }
  return said;
}

/// The first letter of each finding's level.
std::string levels_of(const Said& said) {
  std::string levels;
  for (const std::string& each : said) levels += each.front();
  return levels;
}

TEST(PathEvidence, ARunOfOtherRecordsDoesNotStopAStart) {
  const auto at_start = [](const std::string& path, const Stocked& topic) {
    return levels_of(said_of({path}, {topic}, {}, /*is_starting=*/true));
  };
  const std::string guest = R"({"merchant":{"email":1}})";
  EXPECT_EQ(at_start("$.customer.email", {TopicMatch::Name, {guest}}), "W");
  EXPECT_EQ(at_start("$.customer.email", {TopicMatch::Name, {}, {guest}}), "E");
  EXPECT_EQ(at_start("$.email", {TopicMatch::Name, {guest}}), "E");
}

TEST(PathEvidence, WeighsANearFieldByHowTheMaskTakesItsTopic) {
  struct Row {
    std::string path;
    std::string record;
    std::string near;
    /// For a topic that is named, under a glob, and under `*`.
    std::string levels;
  };
  const Row rows[] = {
      {"$.email", R"({"customer":{"email":1}})", "$.customer.email", "EEE"},
      {"$.email", R"([{"to":[{"E-Mail":1}]}])", R"($.to["E-Mail"])", "EEE"},
      {"$.email", R"({"after":"{\"email\":1}"})", "$.after.email", "EEE"},
      {"$.email", R"({"by":{"ann@example.org":{"email":1}}})", "$.by.*.email", "EEE"},
      {"$.customer.email", R"({"email":1})", "$.email", "EEE"},
      {"$.custmer.email", R"({"customer":{"email":1}})", "$.customer.email", "EEE"},
      {"$.emial", R"({"email":1})", "$.email", "EEE"},
      {"$..emial", R"({"a":{"email":1}})", "$.a.email", "EEE"},
      {"$.cards[*].pni", R"({"cards":[{"pin":1}]})", "$.cards.pin", "EEE"},
      {"$.card.number", R"({"invoice":{"number":1}})", "$.invoice.number", "EWW"},
      {"$.pin", R"({"pan":1})", "$.pan", "WWW"},
      {"$.state", R"({"run":{"stats":1}})", "$.run.stats", "WWW"},
      {"$.email", R"({"customer_email":1})", "$.customer_email", "WWW"},
      {"$.a", R"({"b":1})", "not found", "WWW"},
      {"$.email", R"({"note":"email"})", "not found", "WWW"},
  };
  for (const auto& [path, record, near, levels] : rows) {
    std::string found;
    for (const TopicMatch match : {TopicMatch::Name, TopicMatch::Glob, TopicMatch::Everything}) {
      const Said said = said_of({path}, {{match, {record}}});
      found += levels_of(said);
      EXPECT_TRUE(said.at(0).contains(near)) << said[0];
    }
    EXPECT_EQ(found, levels) << path << " in " << record;
  }
}

const char* const flat_email = R"({"email":1})";
const char* const nested_email = R"({"customer":{"email":1}})";
const char* const no_email = R"({"id":1})";

TEST(PathEvidence, AnotherSpellingOfThePathIsThePath) {
  EXPECT_EQ(said_of({"$.customer.email"}, {{TopicMatch::Name, {R"({"Customer":{"E_Mail":1}})"}},
                                           {TopicMatch::Name, {R"({"customer_email":1})"}}}),
            Said());
}

TEST(PathEvidence, OneTopicThatHasThePathExcusesNoOther) {
  const std::vector<Stocked> topics{{TopicMatch::Glob, {}, {flat_email}},
                                    {TopicMatch::Name, {nested_email}}};
  EXPECT_EQ(said_of({"$.email"}, topics),
            Said{"E is not in topic t1, where $.customer.email is in the clear; mask that path "
                 "too, or narrow the mask's topics"});
  for (const char* const other : {"$.customer.email", "$.customer", "$..email"}) {
    EXPECT_EQ(said_of({"$.email", other}, topics), Said()) << other;
  }
  const Stocked two{TopicMatch::Name, {R"({"customer":{"email":1},"shop":{"email":1}})"}};
  EXPECT_EQ(levels_of(said_of({"$.email", "$.customer.email"}, {two})), "W");
}

TEST(PathEvidence, ATopicWithoutTheFieldGetsAWarningUnlessOnlyAStarTakesIt) {
  std::vector<Stocked> topics(5, {TopicMatch::Glob, {no_email}});
  topics.push_back({TopicMatch::Glob, {flat_email}});
  topics.push_back({TopicMatch::Everything, {no_email}});
  EXPECT_EQ(
      said_of({"$.email"}, topics),
      Said{"W was not found in the schemas or newest records of topics t0, t1, t2 and 2 more"});
}

TEST(PathEvidence, APathInNoSchemaIsAnErrorOnlyWhenNothingCouldHoldIt) {
  const Stocked closed{TopicMatch::Glob, {}, {no_email}};
  EXPECT_EQ(said_of({"$.email"}, {closed, closed}), Said{"E is in no schema of its topics"});
  EXPECT_EQ(levels_of(said_of({"$.email"}, {closed}, "the broker is down")), "W");
  EXPECT_EQ(levels_of(said_of({"$.email"}, {closed, {TopicMatch::Glob}})), "WN");
  EXPECT_EQ(said_of({"$.email"}, {{TopicMatch::Name, {flat_email}, {no_email}}}), Said());
}

TEST(PathEvidence, AStarIsRefusedForAMisspellingOnlyWhenNoTopicHasThePath) {
  const Stocked declared{TopicMatch::Everything, {}, {flat_email}};
  EXPECT_EQ(levels_of(said_of({"$.emial"}, {declared, {TopicMatch::Everything}})), "EN");
  EXPECT_EQ(
      levels_of(said_of({"$.emial"}, {declared, {TopicMatch::Everything, {R"({"emial":1})"}}})),
      "W");
}

TEST(PathEvidence, TellsAFieldThatMovedFromOneThatWasAdded) {
  const char* const both = R"({"email":1,"customer":{"email":1}})";
  EXPECT_EQ(levels_of(said_of({"$.email"}, {{TopicMatch::Name, {}, {nested_email, flat_email}}})),
            "E");
  EXPECT_EQ(levels_of(said_of({"$.email"}, {{TopicMatch::Name, {nested_email, flat_email}}})), "W");
  EXPECT_EQ(said_of({"$.email"}, {{TopicMatch::Name, {}, {both, nested_email}}}), Said());
  EXPECT_EQ(said_of({"$.email"}, {{TopicMatch::Name, {nested_email, both}}}), Said());
}

TEST(PathEvidence, AStringInASchemaIsSettledByTheRecords) {
  const std::vector<std::string> schemas{R"({"text":1})"};
  const auto levels = [&](const std::vector<std::string>& records) {
    return levels_of(said_of({"$.text.email"}, {{TopicMatch::Name, records, schemas}}));
  };
  EXPECT_EQ(levels({}), "N");
  EXPECT_EQ(levels({R"({"text":"{\"email\":1}"})"}), "");
  EXPECT_EQ(levels({R"({"text":"{\"user\":{\"email\":1}}"})"}), "E");
  EXPECT_EQ(levels({R"({"text":"plain"})"}), "W");
}

TEST(DocumentShape, LeavesOutScalarsAndVastDocuments) {
  std::string wide = "{";
  for (int i = 0; i < 3000; ++i) wide += formatted(R"("m{}":0,)", i);
  json::Parser parser;
  for (const std::string& text : {std::string("7"), std::string(R"("{oak")"), wide + R"("z":0})",
                                  std::string(500, '[') + std::string(500, ']')}) {
    EXPECT_FALSE(shape_of_document(must(parser.parse(text)).value())) << text.substr(0, 20);
  }
}

}  // namespace
}  // namespace sluice::config

#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "formats/serde/catalog.h"
#include "formats/serde/registry_schemas.h"
#include "formats/serde/registry_serde.h"
#include "support/expect.h"

namespace sluice::serde {
namespace {

using namespace std::string_literals;
using test::must;
using test::refusal;
using testing::HasSubstr;

/// Counts the look-ups by id, which a real registry cannot be made to do between two threads.
class CountingRegistry final : public registry::RegistryClient {
 public:
  using Found = Result<std::optional<registry::RegisteredSchema>>;

  [[nodiscard]] Found by_id(std::int32_t id, const std::string& /*subject*/) const override {
    ++look_ups;
    if (id == down) return fail(Fault::Unavailable, "out of reach");
    const auto found = texts.find(id);
    if (found == texts.end()) return std::nullopt;
    return registry::RegisteredSchema{.text = found->second, .id = id};
  }
  [[nodiscard]] Found by_guid(std::string_view /*guid*/) const override { return std::nullopt; }
  [[nodiscard]] Found by_subject(const std::string& /*subject*/,
                                 std::optional<std::int32_t> /*version*/) const override {
    return std::nullopt;
  }
  [[nodiscard]] Result<std::vector<std::string>> subjects() const override { return {}; }
  [[nodiscard]] Result<std::vector<std::int32_t>> versions(
      const std::string& /*subject*/) const override {
    return {};
  }

  static constexpr std::int32_t down = 9;
  std::map<std::int32_t, std::string> texts{{1, R"("int")"}, {2, R"("string")"}, {3, R"("what")"}};
  mutable std::atomic<int> look_ups = 0;
};

std::string framed(std::int32_t id, const std::string& data) {
  std::string bytes(1, '\0');
  append_big_endian(bytes, id);
  return bytes + data;
}

class RegistrySerdeTest : public testing::Test {
 protected:
  std::string read(const std::string& bytes) {
    const Decoded decoded = must(serde->decode({.bytes = bytes}, scratch));
    return std::string(decoded.text.value_or(decoded.note));
  }

  std::shared_ptr<CountingRegistry> registry = std::make_shared<CountingRegistry>();
  SerdePtr serde = registry_serde(std::make_shared<RegistrySchemas>(registry));
  Scratch scratch;
};

TEST_F(RegistrySerdeTest, PassesOverAnOutageAndKeepsWhatItKnows) {
  serde = registry_serde(std::make_shared<RegistrySchemas>(registry), {}, Outage::Passes);
  EXPECT_EQ(read(framed(1, "\x10")), "8");
  EXPECT_EQ(read(framed(CountingRegistry::down, "\x10")), "out of reach");
  scratch = {};
  EXPECT_EQ(read(framed(1, "\x10")), "8");
}

TEST_F(RegistrySerdeTest, FetchesEachIdOnceForAllThreads) {
  const auto work = [&] {
    Scratch own;
    for (int round = 0; round < 100; ++round) {
      EXPECT_EQ(must(serde->decode({.bytes = framed(1, "\x10")}, own)).text, "8");
      EXPECT_EQ(must(serde->decode({.bytes = framed(2, "\2a")}, own)).schema_id, 2);
      EXPECT_FALSE(must(serde->decode({.bytes = framed(7, "")}, own)).text);
    }
  };
  {
    const std::jthread threads[] = {std::jthread(work), std::jthread(work), std::jthread(work)};
  }
  EXPECT_EQ(registry->look_ups, 3);
}

TEST_F(RegistrySerdeTest, AsksAgainOnceAMissIsOld) {
  serde = registry_serde(std::make_shared<RegistrySchemas>(registry, std::chrono::seconds(0)));
  EXPECT_EQ(read(framed(7, "\x10")), "the registry has no schema 7");
  registry->texts[7] = R"("long")";
  EXPECT_EQ(read(framed(7, "\x10")), "8");
}

TEST_F(RegistrySerdeTest, KeepsItsSchemasThroughAFloodOfUnknownIds) {
  EXPECT_EQ(read(framed(1, "\x10")), "8");
  constexpr int flood = 20'000;
  for (int id = 100; id < 100 + flood; ++id) read(framed(id, ""));
  EXPECT_EQ(read(framed(1, "\x12")), "9");
  EXPECT_EQ(registry->look_ups, 1 + flood);
}

TEST_F(RegistrySerdeTest, SaysWhyBytesAreNotItsOwn) {
  EXPECT_EQ(read("plain text"), "it does not start with a schema id");
  EXPECT_EQ(read("\0\0"s), "it does not start with a schema id");
  EXPECT_EQ(read(framed(-5, "")), "the registry has no schema -5");
  EXPECT_EQ(registry->look_ups, 0);
  EXPECT_THAT(read(framed(2, "\x7E")), testing::StartsWith("schema 2: "));
}

TEST_F(RegistrySerdeTest, FailsWhenItCannotTell) {
  EXPECT_EQ(refusal(serde->decode({.bytes = framed(CountingRegistry::down, "")}, scratch)),
            "out of reach");
  EXPECT_THAT(refusal(serde->decode({.bytes = framed(3, "")}, scratch)),
              HasSubstr("the registry's schema 3: "));
}

TEST(Catalog, RefusesAChoiceThatCannotWork) {
  const std::pair<SerdeChoice, std::string> cases[] = {
      {{.serde = "nope"}, "choose one of registry, string, int32"},
      {{.serde = "registry"}, "add --registry URL"},
      {{.serde = "avro"}, "avro needs a schema file"},
      {{.serde = "hex", .schema = "a.avsc"}, "only avro and protobuf take a schema file"},
      {{.serde = "hex", .subject = "s"}, "only registry takes a subject"},
      {{.schema = "/no/such.avsc"}, "/no/such.avsc"},
      {{.schema = "/no/such.proto:Parcel"}, "/no/such.proto"},
  };
  for (auto [choice, expected] : cases) {
    choice.origin = "here";
    const std::string message = refusal(Catalog::make({{.value = choice}}, nullptr));
    EXPECT_THAT(message, testing::AllOf(testing::StartsWith("here: "), HasSubstr(expected)));
  }
}

TEST(Catalog, WritesWithNoSerdeThatOnlyReads) {
  const Catalog catalog = must(Catalog::make({}, nullptr));
  EXPECT_THAT(refusal(catalog.writer("__consumer_offsets", Side::Key)), HasSubstr("only reads"));
  EXPECT_EQ(must(catalog.writer("orders", Side::Key))->name(), "string");
}

}  // namespace
}  // namespace sluice::serde

#include "formats/registry/registry.h"

#include <map>

#include "base/core/strings.h"
#include "formats/registry/open.h"
#include "support/expect.h"
#include "support/loopback.h"

namespace sluice::registry {
namespace {

using test::must;
using test::refusal;

/// Each subject has one version, whose text is the subject's name.
class Shelf final : public RegistryClient {
 public:
  using Found = Result<std::optional<RegisteredSchema>>;
  using Subjects = std::map<std::string, std::vector<Reference>>;

  explicit Shelf(Subjects subjects) : subjects_(std::move(subjects)) {}

  [[nodiscard]] Found by_id(std::int32_t /*id*/, const std::string& /*subject*/) const override {
    return std::nullopt;
  }
  [[nodiscard]] Found by_guid(std::string_view /*guid*/) const override { return std::nullopt; }
  [[nodiscard]] Found by_subject(const std::string& subject,
                                 std::optional<std::int32_t> version) const override {
    if (!subjects_.contains(subject) || version.value_or(1) != 1) return std::nullopt;
    return RegisteredSchema{.text = subject, .references = subjects_.at(subject)};
  }
  [[nodiscard]] Result<std::vector<std::string>> subjects() const override { return {}; }
  [[nodiscard]] Result<std::vector<std::int32_t>> versions(
      const std::string& /*subject*/) const override {
    return {};
  }

  /// "NAME=TEXT" for each source of a schema with these references.
  [[nodiscard]] Result<std::string> resolve(std::vector<Reference> references,
                                            SchemaType type = SchemaType::Protobuf) const {
    const RegisteredSchema schema{.type = type, .references = std::move(references)};
    std::vector<std::string> shown;
    for (const auto& [name, text] : SLUICE_TRY(resolve_references(*this, schema))) {
      shown.push_back(formatted("{}={}", name, text));
    }
    return join(shown, " ");
  }

 private:
  Subjects subjects_;
};

Reference to(const std::string& subject) { return {ascii_upper(subject), subject, 1}; }

TEST(References, ComeOnceAndAfterWhatTheyUse) {
  const Shelf shelf({{"a", {to("c")}}, {"b", {to("c"), to("a")}}, {"c", {to("d")}}, {"d", {}}});
  EXPECT_EQ(must(shelf.resolve({})), "");
  EXPECT_EQ(must(shelf.resolve({to("b"), to("a")})), "D=d C=c A=a B=b");
  EXPECT_EQ(must(shelf.resolve({{"D", "d", -1}})), "D=d");
}

TEST(References, ACycleEnds) {
  EXPECT_EQ(must(Shelf({{"a", {to("b")}}, {"b", {to("a")}}}).resolve({to("a")})), "B=b A=a");
}

TEST(References, OnlyAvroTakesATextWithTwoNamesOnce) {
  const Shelf shelf(Shelf::Subjects{{"a", {}}});
  const std::vector<Reference> twice = {{"X", "a", 1}, {"Y", "a", 1}};
  EXPECT_EQ(must(shelf.resolve(twice, SchemaType::Avro)), "X=a");
  EXPECT_EQ(must(shelf.resolve(twice, SchemaType::Json)), "X=a Y=a");
}

TEST(References, AMissingOneIsNamed) {
  const Shelf shelf({{"a", {{"depot.Size", "size", 3}}}, {"size", {}}});
  EXPECT_TRUE(refusal(shelf.resolve({to("a")}))
                  .contains("depot.Size, which is version 3 of the subject size"));
}

TEST(References, AVeryLongChainIsRefused) {
  Shelf::Subjects chain;
  for (int i = 0; i < 20'000; ++i) chain[std::to_string(i)] = {to(std::to_string(i + 1))};
  EXPECT_TRUE(refusal(Shelf(chain).resolve({to("0")})).contains("more than 10000 references"));
}

/// What a look-up by id makes of a server that answers every request alike.
Result<std::optional<RegisteredSchema>> look_up(int status, const std::string& body) {
  const auto answer = [&](const test::Caller& caller) {
    std::string head;
    for (std::string byte; !head.ends_with("\r\n\r\n") && !(byte = caller.receive(1)).empty();)
      head += byte;
    caller.send(formatted("HTTP/1.1 {} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
                          status, body.size(), body));
  };
  const test::LoopbackServer server({answer, answer});
  return must(open({.urls = {"http://" + server.address().to_string()}}))->by_id(7, "");
}

TEST(RegistryClient, ReadsASchema) {
  const auto found = must(look_up(200, R"({"schemaType":"JSON","schema":"\u007b}","ruleSet":null,
      "references":[{"version":2,"subject":"s","name":"n"}]})"));
  const RegisteredSchema schema = found.value_or(RegisteredSchema());
  EXPECT_EQ(schema.type, SchemaType::Json);
  EXPECT_EQ(schema.text, "{}");
  EXPECT_EQ(schema.id, 7);
  ASSERT_EQ(schema.references.size(), 1U);
  const auto& [name, subject, version] = schema.references[0];
  EXPECT_EQ(formatted("{} {} {}", name, subject, version), "n s 2");
  EXPECT_TRUE(must(look_up(200, R"({"schema":"1","schemaType":null,"references":null})")));
}

TEST(RegistryClient, OnlyItsOwn404MeansNothing) {
  EXPECT_FALSE(must(look_up(404, R"({"error_code":40403,"message":"Schema 7 not found"})")));
  for (const auto& [status, body] : std::vector<std::pair<int, std::string>>{
           {404, R"({"error_code":404,"message":"HTTP 404 Not Found"})"},
           {404, R"({"error_code":0})"},
           {404, R"({"message":"no route"})"},
           {404, "<h1>Not Found</h1>"},
           {404, ""},
           {204, ""},
           {200, "<h1>Sign in</h1>"},
           {200, R"({"error_code":40403})"},
           {200, R"({"schema":{}})"},
           {200, R"({"schema":"1")"},
           {200, R"({"schema":"1","references":[{"name":"n"}]})"},
           {200, std::string(5000, '[') + std::string(5000, ']')}}) {
    EXPECT_TRUE(refusal(look_up(status, body)).contains("is not a Schema Registry's")) << body;
  }
}

TEST(RegistryClient, OpeningChecksAndConnectsToNothing) {
  const test::LoopbackServer refusing({});
  net::RegistrySettings settings;
  EXPECT_EQ(must(open(settings)), nullptr);
  settings.urls = {"http://" + refusing.address().to_string()};
  EXPECT_NE(must(open(settings)), nullptr);
  settings.bearer_token = "zq\r\nHost: other";
  EXPECT_TRUE(refusal(open(settings)).contains("one line"));
}

}  // namespace
}  // namespace sluice::registry

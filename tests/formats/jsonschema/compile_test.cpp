#include <gmock/gmock.h>

#include "base/text/dice.h"
#include "formats/jsonschema/support.h"
#include "formats/jsonschema/uri.h"

namespace sluice::jsonschema {
namespace {

using test::must;
using test::refusal;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

/// The bytes and the warnings of writing `data` twice.
std::pair<std::string, schema::Warnings> written(const schema::Codec& codec,
                                                 std::string_view data) {
  json::Parser parser;
  std::pair<std::string, schema::Warnings> result;
  for (int turn = 0; turn < 2; ++turn) {
    result.first.clear();
    must(codec.encode(must(schema::parse_document(data, parser)), result.first, result.second)
             .transform([] { return true; }));
  }
  return result;
}

schema::Warnings warnings_of(std::string_view schema, const References& references = {}) {
  return written(*must(compiled(schema, references)), "1").second;
}

TEST(Compile, RefusesWhatItCannotEnforce) {
  const std::pair<std::string, std::string_view> cases[] = {
      {R"({"type":"string",})", "not valid JSON at line 1, column 17: a trailing comma"},
      {"[]", "$: a schema (an object or a boolean) is required in draft 7"},
      {R"({"type":"text"})", "$.type: a type's name"},
      {R"({"type":"null","type":"string"})", "$.type: the member is given twice"},
      {R"({"properties":{"a":{"required":true}}})", "$.properties.a.required: an array of"},
      {R"({"definitions":{"a":{"minLength":-1}}})", "$.definitions.a.minLength: an integer of 0"},
      {R"({"$ref":"#/x","x":{"maximum":"1"}})", "$.x.maximum: a number is required"},
      {R"({"multipleOf":0})", "$.multipleOf: a number above 0"},
      {R"({"multipleOf":1.00000000000000000000000000000000000001})", "$.multipleOf: at most 37"},
      {R"({"anyOf":[]})", "$.anyOf: an array of one or more schemas"},
      {R"({"exclusiveMinimum":true})", "$.exclusiveMinimum: a number is required in draft 7"},
      {in_draft("4", R"({"exclusiveMinimum":true})"), R"($.exclusiveMinimum: a "minimum" beside)"},
      {in_draft("4", R"({"not":true})"), "$.not: a schema (an object) is required in draft 4"},
      {in_draft("2020-12", R"({"items":[{}]})"), "$.items: a schema"},
      {in_draft("2020-12", R"({"$id":"a#b"})"), R"($["$id"]: a URI with no fragment)"},
      {in_draft("3", "{}"), R"($["$schema"]: "http://json-schema.org/draft-03/schema#" is not)"},
      {R"({"pattern":"^.(a"})", "$.pattern: the regular expression does not compile at position 4"},
      {R"({"pattern":"(?s)a"})", "$.pattern: the regular expression has a group that"},
      {R"({"patternProperties":{"\\Qa":{}}})", R"($.patternProperties["\\Qa"]: the regular)"},
      {R"({"$ref":"other.json"})", R"($["$ref"]: "other.json" cannot be resolved: it is not in)"},
      {R"({"$ref":"#/definitions/a"})", R"($["$ref"]: "#/definitions/a" cannot be resolved)"},
      {R"({"$ref":"#a"})", R"($["$ref"]: "#a" cannot be resolved: there is no such anchor)"},
      {R"({"allOf":[{"$id":"#a"},{"$id":"#a"},{"$ref":"#a"}]})",
       R"($.allOf[2]["$ref"]: "#a" cannot be resolved: several)"},
      {R"({"$ref":"#"})", R"($: "$ref" leads back here)"},
      {in_draft("2020-12", R"({"$dynamicAnchor":"meta",
                               "$ref":"https://json-schema.org/draft/2020-12/schema"})"),
       R"($["$ref"]: extending a meta-schema)"},
  };
  for (const auto& [schema, message] : cases) {
    EXPECT_THAT(refusal(compiled(schema)), StartsWith(message));
  }
  EXPECT_THAT(refusal(compiled(R"({"items":{"not":{"anyOf":[{"$ref":"#/items"}]}}})")),
              HasSubstr("would never end"));
}

TEST(Compile, AllowsAnnotationsInSilence) {
  EXPECT_THAT(warnings_of(R"({"connect.type":"int32","x-a":{"type":1},"$defs":{},"title":"a",
                              "$schema":"http://json-schema.org/schema#","format":"int32"})"),
              IsEmpty());
}

TEST(Compile, WarnsOfRulesThatDoNotApply) {
  const std::pair<std::string, std::string_view> cases[] = {
      {R"({"unevaluatedProperties":false,"items":{"unevaluatedProperties":false}})",
       "in the schema, $.unevaluatedProperties is not enforced: draft 7 has no such keyword"},
      {in_draft("4", R"({"const":2})"), "$.const is not enforced: draft 4"},
      {in_draft("6", R"({"if":false})"), "$.if is not enforced: draft 6"},
      {in_draft("2020-12", R"({"dependencies":{}})"), "$.dependencies is not enforced"},
      {R"({"$ref":"#/x","x":{},"maximum":0})", "$.maximum is not enforced: draft 7 ignores what"},
      {R"({"format":"idn-hostname"})", "$.format is enforced without IDNA's rules"},
      {R"({"contentEncoding":"base64"})", "$.contentEncoding is not enforced"},
  };
  for (const auto& [schema, warning] : cases) {
    EXPECT_THAT(warnings_of(schema), ElementsAre(HasSubstr(warning)));
  }
}

TEST(Compile, FindsReferencesByNameOrId) {
  const References references{
      {"broken.json", "{"},
      {"plain.json", R"({"type":"null"})"},
      {"../plain.json", R"({"type":"array"})"},
      {"dir/a.json", R"({"$ref":"b.json#/definitions/x"})"},
      {"dir/b.json", R"({"definitions":{"x":{"$ref":"plain.json"}}})"},
      {"named", R"({"$id":"urn:example:own","type":"null"})"},
      {"https://example.com/s/far.json", R"({"type":"null"})"},
      {"back.json", R"({"$ref":"main.json#/definitions/x"})"},
  };
  for (const std::string_view id : {"", "https://example.com/s/main.json"}) {
    for (const std::string_view target :
         {"plain.json", "./plain.json#", "dir/a.json", "named", "urn:example:own", "back.json",
          "https://example.com/s/far.json", id.empty() ? "named" : "far.json",
          id.empty() ? "named" : "https://example.com/s/plain.json"}) {
      const std::string schema = formatted(
          R"({{"$id":"{}","$ref":"{}","definitions":{{"x":{{"type":"null"}}}}}})", id, target);
      EXPECT_THAT(verdict(schema, "1", references), StartsWith("$: null is required")) << schema;
    }
  }
  EXPECT_EQ(verdict(R"({"$ref":"../plain.json"})", "[]", references), "");
  EXPECT_THAT(refusal(compiled(R"({"$ref":"broken.json"})", references)),
              StartsWith(R"(the reference "broken.json": not valid JSON at line 1)"));
}

TEST(Compile, GivesEachReferenceItsOwnDraft) {
  const References references{{"old", in_draft("4", R"({"maximum":1,"exclusiveMaximum":true})")},
                              {"bare", R"({"prefixItems":[false]})"}};
  const std::string schema = in_draft("2020-12", R"({"allOf":[{"$ref":"old"},{"$ref":"bare"}]})");
  EXPECT_EQ(verdict(schema, "1", references), "$: a number below 1 is required");
  EXPECT_THAT(verdict(schema, "[1]", references), StartsWith("$[0]: "));
}

TEST(Compile, FollowsAMetaSchemasVocabularies) {
  const auto meta = [](std::string_view vocabulary) {
    return References{
        {"meta", in_draft("2020-12", formatted(R"({{"$vocabulary":{{"{}":true}}}})", vocabulary))}};
  };
  const References formats = meta("https://json-schema.org/draft/2020-12/vocab/format-assertion");
  EXPECT_NE(verdict(R"({"$schema":"meta","format":"ipv4"})", R"("a")", formats), "");
  EXPECT_THAT(warnings_of(R"({"$schema":"meta","maximum":0})", formats),
              ElementsAre(HasSubstr("leaves out its vocabulary")));
  EXPECT_EQ(refusal(compiled(R"({"$schema":"meta","format":"odd"})", formats)),
            R"($.format: the format "odd" cannot be asserted)");
  EXPECT_THAT(refusal(compiled(R"({"$schema":"meta"})", meta("urn:example:odd"))),
              HasSubstr(R"(["urn:example:odd"]: the vocabulary is required, and not supported)"));
  EXPECT_THAT(refusal(compiled(R"({"$schema":"a"})", {{"a", R"({"$schema":"a"})"}})),
              HasSubstr("is not draft 4"));
}

TEST(Compile, ResolvesUris) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"", "s://h/a/b?q"},    {"#f", "s://h/a/b?q"}, {"?r", "s://h/a/b?r"},   {"c", "s://h/a/c"},
      {".", "s://h/a/"},      {"..", "s://h/"},      {"/c/./d", "s://h/c/d"}, {"//g", "s://g"},
      {"../../c", "s://h/c"}, {"T:c", "t:c"},
  };
  for (const auto& [reference, uri] : cases) EXPECT_EQ(resolve_uri("s://h/a/b?q", reference), uri);
  EXPECT_EQ(resolve_uri("s://h", "c"), "s://h/c");
  EXPECT_EQ(resolve_uri("a/b", "../../c"), "../c");
}

TEST(Codec, DropsWhiteSpaceAndNothingElse) {
  const std::string_view spaced = "\xEF\xBB\xBF{ \"a b\" :\r\n [ 1.50, 1E400 ,\"\\u00e9\\/\" ] }\n";
  const std::string_view compact = R"({"a b":[1.50,1E400,"\u00e9\/"]})";
  EXPECT_EQ(written(*any_json(), spaced).first, compact);

  // Reading does not validate.
  const auto decoder = must(compiled("false"))->decoder({}, json::Projection::whole());
  const std::pair<std::string_view, std::string_view> cases[] = {
      {spaced, compact}, {R"( "\u00e9 " )", R"("\u00e9 ")"}, {" -0.10\n", "-0.10"}};
  for (const auto& [bytes, text] : cases) {
    schema::Writer out;
    std::string note;
    EXPECT_TRUE(decoder->decode(bytes, out, note));
    EXPECT_EQ(out.text(), text);
    EXPECT_EQ(note, "");
  }
  EXPECT_FALSE(any_json()->vocabulary());
}

TEST(Codec, SaysWhyBytesAreNotJson) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"", "empty"},
      {R"({"a":"secret)", "ends early"},
      {"\"secret\xFF\"", "not UTF-8"},
      {test::repeated("[", 2000) + test::repeated("]", 2000), "nested more than 1024"},
  };
  const auto decoder = any_json()->decoder({}, json::Projection::whole());
  for (const auto& [bytes, cause] : cases) {
    schema::Writer out;
    std::string note;
    EXPECT_FALSE(decoder->decode(bytes, out, note));
    EXPECT_THAT(note, HasSubstr(cause));
    EXPECT_FALSE(note.contains("secret"));
  }
}

}  // namespace
}  // namespace sluice::jsonschema

#include "engine/mask/mask.h"

#include <gmock/gmock.h>

#include "base/json/write.h"
#include "base/text/dice.h"
#include "engine/mask/as_text/batch_masker.h"
#include "engine/mask/marks.h"
#include "formats/serde/auto_serde.h"
#include "formats/serde/built_in.h"
#include "kafka/protocol/batch_builder.h"
#include "support/expect.h"

namespace sluice::mask {
namespace {

using namespace std::string_view_literals;
using test::must;
using test::refusal;
using testing::HasSubstr;

MaskSpec hiding(std::vector<std::string> paths, std::string with = "redact") {
  const std::string key = with == "hash" ? "Jefe" : "";
  return {.name = "pii",
          .topics = {"*"},
          .value = {.paths = std::move(paths)},
          .with = std::move(with),
          .hash_key = key};
}

std::shared_ptr<Masking> masking_of(const std::vector<MaskSpec>& specs,
                                    const serde::Serdes& own = {}) {
  auto masking = std::make_shared<Masking>(Masking{.own = own});
  for (const MaskSpec& spec : specs) masking->masks.push_back(must(Mask::compile(spec)));
  return masking;
}

/// One record, as its reader is given it.
class Shown {
 public:
  Shown(const std::shared_ptr<Masking>& masking, NullableBytes key, NullableBytes value,
        const std::vector<wire::RawHeader>& headers, const serde::Serdes& asked)
      : masker_(masking, asked, asked) {
    wire::BatchBuilder builder;
    builder.add(7, 0, key, value, headers);
    stored_ = builder.finish();
    const auto masked = masker_.mask(must(wire::parse_batch(stored_)).header,
                                     Bytes(stored_).substr(wire::BatchHeader::size), 0, 8);
    wire::RawRecord raw;
    EXPECT_TRUE(wire::RecordReader(masked.header, masked.records).next(raw));
    record.reset(raw, "t", 0, *masker_.reading(raw.offset).serdes);
  }

  const record::DecodedText& value() { return *must(record.value().decode()); }

  record::RecordView record;

 private:
  std::string stored_;
  BatchMasker masker_;
};

/// "KEY | VALUE | NOTE | NAME=VALUE...", as the reader is shown one record.
std::string seen(const std::shared_ptr<Masking>& masking, NullableBytes value,
                 const std::vector<wire::RawHeader>& headers = {},
                 const serde::Serdes& asked = {}) {
  Shown shown(masking, "bin-4", value, headers, asked);
  const record::DecodedText& content = shown.value();
  std::string text =
      formatted("{} | {}", must(shown.record.key().decode())->text.value_or("<null>"),
                content.text.value_or("<null>"));
  if (!content.note.empty()) text.append(" | ").append(content.note);
  const auto shown_headers = must(shown.record.headers());
  for (const auto& [name, content_of] : shown_headers) {
    text += formatted(" | {}={}", name, content_of.value_or("<null>"));
  }
  return text;
}

std::string masked(const std::vector<MaskSpec>& specs, std::string_view value) {
  return seen(masking_of(specs), value).substr(std::string_view("bin-4 | ").size());
}

TEST(Mask, CoversEveryWayToStoreAField) {
  const std::array<const char*, 3> cases[] = {
      {"$.pin", R"({"pin": "zq", "n": 9007199254740993})", R"({"pin":"***","n":9007199254740993})"},
      {"$.pin", R"({"pin":1,"p\u0069n":{"a":2},"Pin":null})",
       R"({"pin":"***","pin":"***","Pin":"***"})"},
      {"$.cards.pin", R"({"cards":[{"pin":1},[{"pin":2}],3]})",
       R"({"cards":[{"pin":"***"},[{"pin":"***"}],3]})"},
      {"$.pin", R"([{"pin":null}])", R"([{"pin":"***"}])"},
      {"$.cards[1]", R"({"cards":[1,2,3]})", R"({"cards":[1,"***",3]})"},
      {"$.*.pin", R"({"a":{"pin":1},"pin":2})", R"({"a":{"pin":"***"},"pin":2})"},
      {"$..pin", R"({"a":[{"b":{"pin":1}}],"pin":2})",
       R"({"a":[{"b":{"pin":"***"}}],"pin":"***"})"},
      {"$['a','b']", R"({"a":1,"b":2,"c":{"a":3}})", R"({"a":"***","b":"***","c":{"a":3}})"},
  };
  for (const auto& [path, stored, shown] : cases)
    EXPECT_EQ(masked({hiding({path})}, stored), shown) << path;
}

TEST(Mask, MatchesANameInAnySpelling) {
  const std::pair<const char*, const char*> hidden[] = {
      {"$.customer.email", R"({"Customer":{"EMAIL":"zq"}})"},
      {"$.customer.email", R"({"customer":{"e-mail":"zq"}})"},
      {"$.card_number", R"({"cardNumber":"zq","Card Number":"zq","_card.number":"zq"})"},
      {"$.cardNumber", R"({"CARD_NUMBER":"zq"})"},
      {"$.customer.email", R"({"customer.email":"zq","customer_email":"zq","CustomerEmail":"zq"})"},
      {"$.a.b.c", R"({"a_b":{"c":"zq"},"a":{"b.c":"zq"}})"},
      {"$.customer", R"({"customer.email":"zq"})"},
      {"$.cards.pin", R"({"cards.0.pin":"zq"})"},
      {"$..email", R"({"user.Email":"zq","a":[{"b.c.email":"zq"}]})"},
      {"$.*.email", R"({"user.email":"zq"})"},
      {"$['été']", R"({"ÉTÉ":"zq"})"},
      {"$.key", R"({"Key":"zq","ｋey":"zq","k​ey":"zq"})"},
  };
  for (const auto& [path, stored] : hidden) {
    const std::string shown = masked({hiding({path})}, stored);
    EXPECT_TRUE(shown.starts_with('{') && !shown.contains("zq")) << path << ' ' << shown;
  }
  const char* const others = R"({"emails":1,"email_verified":2,"old_email":3,"mail":4,"e":5})";
  EXPECT_EQ(masked({hiding({"$..email", "$.e.mail.x"})}, others), others);

  const MaskSpec key{.name = "k", .topics = {"*"}, .headers = {"X-Api-Key"}};
  EXPECT_EQ(seen(masking_of({key}), "v", {{"x_api_key", "zq"}, {"api-key", "a"}}),
            "bin-4 | v | x_api_key=*** | api-key=a");
}

TEST(Mask, GoesOnIntoJsonThatAStringHolds) {
  const std::pair<const char*, const char*> cases[] = {
      {R"("{\"pin\": 1, \"n\": 2}")", R"("{\"pin\":\"***\",\"n\":2}")"},
      {R"(" [{\u0022PIN\u0022:1}]")", R"("[{\"PIN\":\"***\"}]")"},
      {R"("\"{\\\"pin\\\":1}\"")", R"("\"{\\\"pin\\\":\\\"***\\\"}\"")"},
      // The Base64 of {"pin":1}, and of {"pin":"***"}.
      {R"("eyJwaW4iOjF9")", R"("eyJwaW4iOiIqKioifQ==")"},
      {R"("{\"n\":2,\"p\\u0069n\":1")", R"("***")"},
      {R"("refused: {\"Pin\" : 1}")", R"("***")"},
      {R"("eyJwaW4i\r\nOjF9\n")", R"("eyJwaW4iOiIqKioifQ==")"},
      // The same after a line feed, and after the word "bad".
      {R"("CnsicGluIjoxfQ==")", R"("eyJwaW4iOiIqKioifQ==")"},
      {R"("YmFkIHsicGluIjoxfQ==")", R"("***")"},
      {R"("{'pin': 1}")", R"("***")"},
      {R"("{\"n\": 2}")", nullptr},
      {R"("[INFO] no pin: \"n\": 2")", nullptr},
      {R"("{{pin}}")", nullptr},
      {R"("eyes")", nullptr},
      {R"("\"a word\"")", nullptr},
  };
  for (const char* path : {"$.after.pin", "$..pin"}) {
    for (const auto& [stored, shown] : cases) {
      EXPECT_EQ(masked({hiding({path})}, formatted(R"({{"after":{}}})", stored)),
                formatted(R"({{"after":{}}})", shown != nullptr ? shown : stored));
    }
  }
  const char* const elsewhere = R"({"before":"{\"pin\":1}"})";
  EXPECT_EQ(masked({hiding({"$.after.pin"})}, elsewhere), elsewhere);
  EXPECT_EQ(masked({hiding({"$.a.pin"}, "remove")}, R"({"a":"{\"pin\":1,\"n\":2}"})"),
            R"({"a":"{\"n\":2}"})");
  EXPECT_EQ(masked({hiding({"$.a"}, "keep-last:3"), hiding({"$..pin"})}, R"({"a":"{\"pin\":12}"})"),
            R"({"a":"***"})");
}

TEST(Mask, HidesStringsNestedDeeperThanItReads) {
  std::string document = R"({"pin":"zq"})";
  for (int depth = 0; depth < 10; ++depth) {
    std::string outer = R"({"a":)";
    json::append_string(outer, document);
    document = outer + '}';
    const std::string shown = masked({hiding({"$..pin"})}, document);
    EXPECT_TRUE(shown.starts_with('{') && !shown.contains("zq")) << depth;
  }
  const std::string deep = std::string(2000, '[') + R"({\"pin\":1})" + std::string(2000, ']');
  EXPECT_EQ(masked({hiding({"$..pin"})}, "[\"" + deep + "\"]"), R"(["***"])");
}

MaskSpec showing(std::vector<std::string> paths, std::string with = "redact") {
  MaskSpec spec = hiding({}, std::move(with));
  spec.value.except = std::move(paths);
  return spec;
}

TEST(Mask, AnAllowListHidesAllTheRest) {
  const std::vector<std::string> paths{"$.id", "$.items.sku", "$.after.n", "$.tags[0]"};
  const std::array<const char*, 3> cases[] = {
      {R"({"id":{"a":1},"Id":2,"new":{"id":3}})", R"({"id":{"a":1},"Id":"***","new":"***"})",
       R"({"id":{"a":1}})"},
      {R"({"items":[{"sku":1,"to":2},3,null]})", R"({"items":[{"sku":1,"to":"***"},"***",null]})",
       R"({"items":[{"sku":1},null]})"},
      {R"({"items":"zq","items.sku":1,"tags":[1,2]})",
       R"({"items":"***","items.sku":"***","tags":[1,"***"]})", R"({"tags":[1]})"},
      {R"({"after":"{\"n\":1,\"m\":2}"})", R"({"after":"{\"n\":1,\"m\":\"***\"}"})",
       R"({"after":"{\"n\":1}"})"},
      {R"({"after":"\"zq\""})", R"({"after":"***"})", "{}"},
      {R"([{"id":1},2])", R"([{"id":1},"***"])", R"([{"id":1}])"},
  };
  for (const auto& [stored, redacted_as, removed_as] : cases) {
    EXPECT_EQ(masked({showing(paths)}, stored), redacted_as);
    EXPECT_EQ(masked({showing(paths, "remove")}, stored), removed_as);
  }
  EXPECT_THAT(masked({showing(paths)}, "plain zq"), testing::StartsWith("*** | withheld"));
  // No mask shows what another hides.
  EXPECT_EQ(masked({showing({"$.a", "$.b"}), showing({"$.a", "$.c"}), hiding({"$.a.pin"})},
                   R"({"a":{"pin":1,"n":2},"b":3,"c":4})"),
            R"({"a":{"pin":"***","n":2},"b":"***","c":"***"})");
  EXPECT_FALSE(Mask::compile(showing({"$"})));

  const MaskSpec headers{.name = "h", .topics = {"*"}, .headers_except = {"Trace-Id"}};
  EXPECT_EQ(seen(masking_of({headers}), "v",
                 {{"trace-id", "t"}, {"trace_id", "zq"}, {"__value_schema_id", "s"}}),
            "bin-4 | v | trace-id=t | trace_id=*** | __value_schema_id=s");
}

/// A random document, and what `$..pin` leaves of it when it redacts and when it removes.
struct Document {
  Document(test::Dice& dice, int depth) {
    const std::string scalars[] = {"1", "null", R"("")", R"("a, b")", R"("\"")", R"("\u00e9\\")"};
    const std::string names[] = {R"("pin")", R"("p\u0069n")", R"("a")", R"("\"pin")", R"("")"};
    const std::string blanks[] = {"", "", " ", "\n\t"};
    if (depth > 0 && (depth > 3 || dice.one_in(2))) {
      stored = redacted = removed = dice.pick(scalars);
      return;
    }
    const bool object = !dice.one_in(3);
    stored = redacted = removed = object ? "{" : "[";
    const auto add = [](std::string& to, const std::string& item) {
      to += (to.size() > 1 ? "," : "") + item;
    };
    for (auto left = dice.below(5); left > 0; --left) {
      const Document child(dice, depth + 1);
      const std::string name = object ? dice.pick(names) : "";
      const std::string colon = object ? ":" : "";
      std::string item;
      for (const std::string& token : {name, colon, child.stored})
        item += dice.pick(blanks) + token;
      add(stored, item + dice.pick(blanks));
      const bool hidden = name.starts_with("\"p");
      add(redacted, hidden ? R"("pin":"***")" : name + colon + child.redacted);
      if (!hidden) add(removed, name + colon + child.removed);
    }
    for (std::string* text : {&stored, &redacted, &removed}) *text += object ? '}' : ']';
  }

  std::string stored;
  std::string redacted;
  std::string removed;
};

TEST(Mask, LeavesTheRestAsItIsWrittenButForWhiteSpace) {
  test::Dice dice(3);
  const auto redacting = masking_of({hiding({"$..pin"})});
  const auto removing = masking_of({hiding({"$..pin"}, "remove")});
  for (int round = 0; round < 3000; ++round) {
    const Document document(dice, 0);
    ASSERT_EQ(seen(redacting, document.stored), "bin-4 | " + document.redacted) << document.stored;
    ASSERT_EQ(seen(removing, document.stored), "bin-4 | " + document.removed) << document.stored;
  }
}

TEST(Mask, TreatsAFieldAsItsRuleSays) {
  const auto each = [](const char* with, std::string_view value) {
    return masked({hiding({"$.*"}, with)}, value);
  };
  EXPECT_EQ(each("keep-last:2", R"(["crème brûlée",4111,"ab",true,{"a":"long"}])"),
            R"(["***ée","***11","***","***","***"])");
  EXPECT_EQ(each("remove", R"({"a":1,"b":2})"), "{}");
  // The second HMAC-SHA-256 case of RFC 4231.
  EXPECT_EQ(each("hash", R"(["what do ya want for nothing?"])"), R"(["W9zBRr9gdU5qBCQmCJV1x1oA"])");
}

TEST(Mask, ShowsNoMoreThanAnyRuleThatCoversAField) {
  const auto both = [](const char* first, const char* second) {
    return masked({hiding({"$.a"}, first), hiding({"$.a"}, second)}, R"({"a":"12345"})");
  };
  EXPECT_EQ(both("keep-last:4", "keep-last:1"), R"({"a":"***5"})");
  EXPECT_EQ(both("keep-last:4", "hash"), R"({"a":"***"})");
  EXPECT_EQ(both("remove", "hash"), "{}");

  MaskSpec whole = hiding({}, "keep-last:4");
  whole.value.whole = true;
  EXPECT_EQ(masked({whole}, R"({"a":123})"), "***123}");
  EXPECT_EQ(masked({whole, hiding({"$.a"})}, R"({"a":123})"), "***");
}

class UnreachableSerde final : public serde::Serde {
 public:
  [[nodiscard]] std::string_view name() const override { return "registry"; }
  [[nodiscard]] Result<serde::Decoded> decode(const serde::DecodeInput& /*input*/,
                                              serde::Scratch& /*scratch*/) const override {
    return fail(Fault::Unavailable, "out of reach");
  }
};

TEST(Mask, FailsClosed) {
  const auto masking = masking_of({hiding({"$.pin"})});
  const std::string withheld = R"(bin-4 | *** | withheld by the mask "pii", which )";
  const std::string deep = std::string(2000, '[') + std::string(2000, ']');
  for (const std::string_view value :
       {"pin=zq", R"({"pin":"zq")", "4111", R"("zq")", "", deep.c_str()}) {
    EXPECT_EQ(seen(masking, value), withheld + "could not read it");
  }
  EXPECT_EQ(seen(masking, R"({"pin":1})", {}, {.value = serde::find("hex")}),
            withheld + "allows only the topic's own serde");
  const serde::Serdes down{.value = std::make_shared<UnreachableSerde>()};
  EXPECT_EQ(seen(masking_of({hiding({"$.pin"})}, down), "zq", {}, down),
            withheld + "could not read it");
  EXPECT_EQ(seen(masking, std::nullopt), "bin-4 | <null>");
}

TEST(Mask, NeverTakesBytesThatItsSerdeRefusesForJson) {
  const serde::Serdes own{.value = serde::find("int32")};
  EXPECT_THAT(seen(masking_of({hiding({"$.pin"})}, own), R"({"a":"zq"})", {}, own),
              HasSubstr("*** | withheld"));
}

TEST(Mask, TellsNothingOfTheFramingOfWhatItHides) {
  const serde::Serdes own{.value = std::make_shared<serde::AutoSerde>(serde::find("msgpack"))};
  const auto told = [&](const MaskSpec& spec, Bytes value, Bytes marker = "") {
    Shown shown(masking_of({spec}, own), "k", value, {{"__value_schema_id", marker}}, own);
    return formatted("{} {} {}", *shown.value().text, shown.value().serde, shown.value().note);
  };
  MaskSpec whole = hiding({});
  whole.value.whole = true;
  EXPECT_EQ(told(whole, "\0\0\0\0\1zq"sv), told(whole, "zq"));

  MaskSpec fields = hiding({"$.pin"});
  EXPECT_EQ(told(fields, "\x81\xA3pin\1", "\0\0\0\0\1"sv), R"({"pin":"***"} msgpack )");
  EXPECT_EQ(told(fields, R"({"pin":1})"), R"({"pin":"***"} string )");
}

TEST(Mask, WithholdsWhatOnlyAHiddenHeaderCouldDecode) {
  const serde::Serdes own{.value = std::make_shared<serde::AutoSerde>(nullptr)};
  MaskSpec spec = hiding({"$.pin"});
  spec.headers = {"__VALUE_schema_id"};
  for (const Bytes marker : {"\0\0\0\0\1"sv, "none"sv}) {
    EXPECT_THAT(seen(masking_of({spec}, own), R"({"pin":1})", {{"__value_schema_id", marker}}, own),
                HasSubstr("*** | withheld"));
  }
}

TEST(Mask, ReadsAnOffsetsValueByTheTypeOfItsKeyOnlyWhenThatIsShown) {
  const serde::Serdes own{serde::find("consumer-offsets"), serde::find("consumer-offsets")};
  const auto falls_back = [&](const char* path) {
    const MaskSpec spec{.name = "k", .topics = {"*"}, .key = {.paths = {path}}};
    // A commit of offset 5 by the group "zq", in the oldest layouts.
    return Shown(masking_of({spec}, own), "\0\1\0\2zq\0\1t\0\0\0\0"sv,
                 "\0\0\0\0\0\0\0\0\0\5\0\0\0\0\0\0\0\0\0\0"sv, {}, own)
        .value()
        .fell_back;
  };
  EXPECT_FALSE(falls_back("$.group"));
  EXPECT_TRUE(falls_back("$.type"));
}

TEST(Mask, MarksWhatItChanged) {
  MaskSpec spec = hiding({"$.cards.pin", "$['a/~']"});
  spec.key.whole = true;
  spec.headers = {"auth"};
  const auto masking = masking_of({spec, hiding({"$.rest[0]"}, "remove")});
  const auto marks = [&](NullableBytes value) {
    Shown shown(masking, "k", value, {{"Auth", "zq"}, {"hop", "a"}}, {});
    std::string text;
    for (const Mark& mark : must(find_marks(masking->masks, shown.record)))
      text += formatted("{}:{}:{} ", mark.part, mark.at, mark.mask);
    return text;
  };
  EXPECT_EQ(marks(R"({"cards":[2,{"pin":1}],"a/~":1,"a/~":2,"rest":[1,2],"own":"***"})"),
            "key::pii value:/cards/1/pin:pii value:/a~1~0:pii header:Auth:pii ");
  EXPECT_EQ(marks("not JSON"), "key::pii value::pii header:Auth:pii ");
  EXPECT_EQ(marks(std::nullopt), "key::pii header:Auth:pii ");
}

TEST(Mask, HidesKeysAndHeadersAndNothingElse) {
  const MaskSpec key{
      .name = "k", .topics = {"*"}, .key = {.whole = true}, .headers = {"Authorization"}};
  const MaskSpec gone{.name = "g", .topics = {"*"}, .headers = {"cookie"}, .with = "remove"};
  EXPECT_EQ(seen(masking_of({key, gone}), "plain text",
                 {{"authorization", "zq"},
                  {"COOKIE", "zq"},
                  {"AUTHORIZATION", std::nullopt},
                  {"hop", "a"}}),
            "*** | plain text | authorization=*** | AUTHORIZATION=<null> | hop=a");
}

TEST(Mask, RefusesARuleThatCouldNotHide) {
  for (const char* path : {"$", "$[?(@.a)]", "$.a[1:]", "$.a[-1]", "$.a.length()", "$.["}) {
    EXPECT_FALSE(Mask::compile(hiding({path}))) << path;
  }
  for (const char* with : {"blank", "keep-last:0", "keep-last:x"})
    EXPECT_FALSE(Mask::compile(hiding({"$.a"}, with)));
  EXPECT_FALSE(Mask::compile(hiding({})));
  EXPECT_FALSE(Mask::compile({.name = "n", .topics = {"*"}, .headers = {"h"}, .with = "hash"}));
}

TEST(Mask, AppliesByTopicAndCluster) {
  const MaskPtr mask = must(
      Mask::compile({.name = "n", .topics = {"orders*"}, .clusters = {"main"}, .headers = {"h"}}));
  EXPECT_TRUE(mask->applies_to("main", "orders.dlq"));
  EXPECT_FALSE(mask->applies_to("test", "orders"));
  EXPECT_FALSE(mask->applies_to("main", "stock"));
}

/// `text` is a condition, or with no space a JSONPath.
Result<> check_filter(const MaskSpec& spec, const std::string& text) {
  const bool is_box = !text.contains(' ');
  return masking_of({spec})->check(
      must(filter::CompiledFilter::compile(
          is_box ? filter::FilterSpec{.box = filter::MainFilter{filter::FilterMode::JsonPath, text}}
                 : filter::FilterSpec{.conditions = {text}})),
      false);
}

TEST(Masking, RefusesAFilterThatNamesAMaskedField) {
  MaskSpec spec = hiding({"$.customer.email"});
  spec.headers = {"Authorization"};
  for (const char* text :
       {"$.customer.email = zq", "$.customer.email.host exists", "$.Customer.EMAIL = zq",
        "$.customer_email = zq", "$.customer[0].email = zq", "$.*.email = zq", "$..email = zq",
        "$[?(@.customer.email=='zq')]", "$.a[?(@.b==$.customer.email)]", "$[?@.email]",
        "$.customer[?(!@.email)]"}) {
    const std::string message = refusal(check_filter(spec, text));
    EXPECT_THAT(message, HasSubstr(R"(reads $.customer.email, which the mask "pii" hides)"))
        << text;
    EXPECT_FALSE(message.contains("zq"));
  }
  EXPECT_THAT(refusal(check_filter(spec, "header:authorization exists")),
              HasSubstr("the header Authorization"));
  for (const char* text :
       {"$[?(@.status=='FAILED')]", "$.customer.city = zq", "$.customer", "$.customer exists",
        "$.items[*].email = zq", "value contains zq", "key = zq", "header:hop = zq",
        "$.customer contains zq", "$ = zq", "$..host = zq", "$.customer.*", "$.customer.keys()",
        "$[?length(@)>1]"}) {
    EXPECT_TRUE(check_filter(spec, text)) << text;
  }
}

TEST(Masking, RunsAFilterOnAnyOtherField) {
  const std::array<const char*, 3> cases[] = {
      {"$..email", "$.status = NEW", "$.a[*].email = zq"},
      {"$..email", "$.*.city = zq", "$..email"},
      {"$..email", "$[?(@.n>1)]", "$.email.host exists"},
      {"$.tags[*]", "$..name = zq", "$.tags[*] = zq"},
      {"$.tags[1]", "$.tags[0] = zq", "$.tags[1] = zq"},
      {"$.notes.*", "$..id = zq", "$.notes.a = zq"},
  };
  for (const auto& [path, runs, refused] : cases) {
    EXPECT_TRUE(check_filter(hiding({path}), runs)) << path << ' ' << runs;
    EXPECT_FALSE(check_filter(hiding({path}), refused)) << path << ' ' << refused;
  }
}

TEST(Masking, RefusesAFilterThatNamesWhatAnAllowListLacks) {
  MaskSpec spec = showing({"$.id", "$.items.sku"});
  spec.headers_except = {"hop"};
  for (const char* text : {"$.id.a = 1", "$.items[*].sku = a", "$..sku = a", "$.*.sku = a",
                           "$.items exists", "$[?(@.id==1)]", "value contains a", "header:HOP = a"})
    EXPECT_TRUE(check_filter(spec, text)) << text;
  for (const char* text : {"$.email = zq", "$.items[0].to = zq", "$[?(@.email=='zq')]"}) {
    EXPECT_THAT(refusal(check_filter(spec, text)),
                HasSubstr("reads a field other than $.id, $.items.sku"));
  }
  EXPECT_THAT(refusal(check_filter(spec, "header:token = zq")), HasSubstr("other than hop"));
}

TEST(Masking, NamesTheMemberThatReadsWhatIsHidden) {
  MaskSpec spec = hiding({"$.pin"});
  spec.key.whole = true;
  const auto member = [&](const filter::FilterSpec& asked, bool seeks_key) {
    const Result<> checked =
        masking_of({spec})->check(must(filter::CompiledFilter::compile(asked)), seeks_key);
    return checked ? "" : std::string(checked.error().field(ErrorField::Member));
  };
  const filter::MainFilter path{filter::FilterMode::JsonPath, "$.pin"};
  EXPECT_EQ(member({path}, false), "filter");
  EXPECT_EQ(member({path, {"$.pin = 1"}}, true), "key");
  EXPECT_EQ(member({path, {"$.id = 1", "$.pin = 1", "$.pin exists"}}, false), "conditions[1]");
  EXPECT_EQ(member({.conditions = {"key:$.id = 1", "key = 1"}}, true), "conditions[0]");
}

TEST(Masking, RefusesToSeekAMaskedKey) {
  const MaskSpec field{.name = "k", .topics = {"*"}, .key = {.paths = {"$.id"}}};
  EXPECT_THAT(refusal(masking_of({field})->check({}, true)), HasSubstr("reads the key"));
  EXPECT_FALSE(check_filter(field, "key:$.id = 1"));
  EXPECT_TRUE(check_filter(field, "key:$.zone = 1"));
  EXPECT_TRUE(check_filter(field, "key contains 1"));
  EXPECT_FALSE(
      check_filter({.name = "k", .topics = {"*"}, .key = {.whole = true}}, "key contains 1"));
}

}  // namespace
}  // namespace sluice::mask

#include "engine/mask/in_format/record_masker.h"

#include <gmock/gmock.h>

#include "base/json/simd.h"
#include "base/text/dice.h"
#include "engine/mask/as_text/batch_masker.h"
#include "formats/avro/avro.h"
#include "formats/serde/built_in.h"
#include "formats/serde/catalog.h"
#include "kafka/protocol/batch_builder.h"
#include "support/expect.h"

namespace sluice::mask {
namespace {

using namespace std::string_literals;
using registry::SchemaType;
using test::must;
using testing::HasSubstr;

/// Its schema 1 is whatever a test says.
class OneSchema final : public registry::RegistryClient {
 public:
  using Found = Result<std::optional<registry::RegisteredSchema>>;

  [[nodiscard]] Found by_id(std::int32_t id, const std::string& /*subject*/) const override {
    ++look_ups;
    if (trouble) return fail(*trouble, "no answer");
    return id == 1 ? std::optional(schema) : std::nullopt;
  }
  [[nodiscard]] Found by_guid(std::string_view /*guid*/) const override { return by_id(1, ""); }
  [[nodiscard]] Found by_subject(const std::string& /*subject*/,
                                 std::optional<std::int32_t> /*version*/) const override {
    return by_id(1, "");
  }
  [[nodiscard]] Result<std::vector<std::string>> subjects() const override { return {{"t-value"}}; }
  [[nodiscard]] Result<std::vector<std::int32_t>> versions(
      const std::string& /*subject*/) const override {
    return {{1}};
  }

  registry::RegisteredSchema schema{.id = 1};
  std::optional<Fault> trouble;
  mutable int look_ups = 0;
};

std::string framed(const std::string& data, char id = 1) { return "\0\0\0\0"s + id + data; }

/// A topic with one mask on its values. With no paths, that covers all of them.
class Topic {
 public:
  explicit Topic(const std::vector<std::string>& paths, const std::string& with = "redact",
                 const std::vector<std::string>& headers = {}) {
    masking->masks = {must(Mask::compile({.name = "pii",
                                          .topics = {"t"},
                                          .value = {paths.empty(), paths},
                                          .headers = headers,
                                          .with = with,
                                          .hash_key = with == "hash" ? "k" : ""}))};
    masking->own.value = must(catalog_.own("t", serde::Side::Value));
  }

  /// Makes the mask's paths an allow-list.
  Topic& inverted() {
    MaskSpec spec = masking->masks.front()->spec;
    std::swap(spec.value.paths, spec.value.except);
    masking->masks = {must(Mask::compile(spec))};
    return *this;
  }

  Topic& under(SchemaType type, const std::string& text) {
    registry->schema.type = type;
    registry->schema.text = text;
    return *this;
  }

  Topic& in(serde::SerdePtr serde) {
    masking->own.value = std::move(serde);
    return *this;
  }

  Result<RecordMasker::Masked> mask(NullableBytes value,
                                    const std::vector<wire::RawHeader>& headers = {}) {
    if (!masker_)
      masker_.emplace(
          masking, std::make_shared<serde::RegistrySchemas>(registry, serde::SchemaUse::Rewriting));
    return masker_->mask(store(value, headers));
  }

  /// The masked value, or else the reason.
  std::string value(const std::string& stored, const std::vector<wire::RawHeader>& headers = {}) {
    const auto masked = mask(stored, headers);
    return masked ? std::string(masked->value.value()) : masked.error().message;
  }

  std::string write(const std::string& json) {
    schema::Warnings warnings;
    if (!writer_) writer_ = must(catalog_.writer("t", serde::Side::Value));
    return must(writer_->encode(json, warnings));
  }

  std::string read(const std::string& bytes) {
    const auto decoded = must(masking->own.value->decode({.bytes = bytes}, scratch_));
    return std::string(decoded.text.value_or(bytes));
  }

  /// What a reader of the server is shown.
  std::string served(const std::string& value) {
    store(value, {});
    BatchMasker masker(masking, masking->own, masking->own);
    const auto masked = masker.mask(must(wire::parse_batch(batch_)).header,
                                    Bytes(batch_).substr(wire::BatchHeader::size), 0, 1);
    wire::RawRecord raw;
    EXPECT_TRUE(wire::RecordReader(masked.header, masked.records).next(raw));
    return std::string(raw.value.value_or("<null>"));
  }

  std::shared_ptr<OneSchema> registry = std::make_shared<OneSchema>();
  std::shared_ptr<Masking> masking = std::make_shared<Masking>();

 private:
  wire::RawRecord store(NullableBytes value, const std::vector<wire::RawHeader>& headers) {
    wire::BatchBuilder builder;
    builder.add(0, 0, "key", value, headers);
    batch_ = builder.finish();
    wire::RawRecord raw;
    EXPECT_TRUE(wire::RecordReader(must(wire::parse_batch(batch_)).header,
                                   Bytes(batch_).substr(wire::BatchHeader::size))
                    .next(raw));
    return raw;
  }

  serde::Catalog catalog_ = must(serde::Catalog::make({}, registry));
  std::optional<RecordMasker> masker_;
  serde::SerdePtr writer_;
  serde::Scratch scratch_;
  std::string batch_;
};

constexpr const char* avro_tree = R"({"type":"record","name":"Tree","fields":[
  {"name":"pin","type":"string"},{"name":"name","type":"string"},
  {"name":"tags","type":{"type":"array","items":"string"}},
  {"name":"kids","type":{"type":"array","items":"Tree"}}]})";
constexpr const char* proto_tree = R"(syntax = "proto3";
  message Tree { string pin = 1; string name = 2; repeated string tags = 3; repeated Tree kids = 4; }
  message Other { string pin = 1; })";
constexpr const char* json_tree =
    R"({"properties":{"pin":{"type":"string"},"kids":{"items":{"$ref":"#"}}}})";
constexpr std::pair<SchemaType, const char*> trees[] = {{SchemaType::Avro, avro_tree},
                                                        {SchemaType::Protobuf, proto_tree},
                                                        {SchemaType::Json, json_tree}};

/// `pins` decides nothing but the content of `pin`.
std::string tree(test::Dice& dice, test::Dice& pins, int depth = 0) {
  const std::string letters[] = {"a", "7", "\u00e9", "\\\"", " "};
  std::string kids;
  for (std::size_t left = depth < 3 ? dice.below(3) : 0; left > 0; --left)
    kids += tree(dice, pins, depth + 1) + (left > 1 ? "," : "");
  return formatted(R"({{"pin":"{}","name":"{}","tags":["x","{}"],"kids":[{}]}})",
                   pins.text(letters, 1, 200), dice.text(letters, 1, 6), dice.text(letters, 1, 6),
                   kids);
}

TEST(RecordMasker, HidesWhatTheServerHidesInEveryFormat) {
  const std::string paths[] = {"$.pin",     "$..pin",          "$.kids.pin",   "$.kids[1].name",
                               "$.tags[1]", "$..tags[*]",      "$.*.kids.pin", "$['pin','name']",
                               "$.nothing", "$..kids[0]..name"};
  const std::string treatments[] = {"redact", "hash", "keep-last:2"};
  test::Dice dice(1);
  for (int round = 0; round < 60; ++round) {
    const std::vector<std::string> chosen{dice.pick(paths), dice.pick(paths)};
    const std::string& with = dice.pick(treatments);
    const std::string document = tree(dice, dice);
    SCOPED_TRACE(formatted("{} {} {}", chosen[0], chosen[1], with));
    Topic text(chosen, with);
    EXPECT_EQ(text.value(document), text.served(document));
    for (const auto& [type, schema] : trees) {
      Topic topic(chosen, with);
      const std::string stored = topic.under(type, schema).write(document);
      EXPECT_EQ(topic.read(topic.value(stored)), topic.served(stored));
    }
  }
}

TEST(RecordMasker, RemovesTheItemsThatTheServerRemoves) {
  const std::pair<SchemaType, const char*> schemas[] = {
      {SchemaType::Avro, R"({"type":"record","name":"Tree","fields":[
        {"name":"notes","type":{"type":"map","values":"string"}},
        {"name":"sizes","type":{"type":"array","items":"int"}},
        {"name":"kids","type":{"type":"array","items":"Tree"}}]})"},
      {SchemaType::Protobuf, R"(syntax = "proto3";
        message Tree { map<string, string> notes = 1; repeated int32 sizes = 2; repeated Tree kids = 3; })"},
      {SchemaType::Json, R"({"required":["notes"],"properties":{"kids":{"items":{"$ref":"#"}}}})"}};
  const std::string paths[] = {"$.notes.*",  "$..notes.a",          "$.kids.notes.b",
                               "$.sizes[0]", "$..sizes[*]",         "$.kids[1]",
                               "$..kids[0]", "$.kids[*].sizes[1,2]"};
  const std::string notes[] = {"{}", R"({"a":"1"})", R"({"a":"1","b":"2","c":"3"})"};
  const std::string sizes[] = {"[]", "[1]", "[1,200,3,4]"};
  test::Dice dice(2);
  const auto grow = [&](this const auto& self, int depth) -> std::string {
    std::string kids;
    for (std::size_t left = depth < 3 ? dice.below(4) : 0; left > 0; --left)
      kids += self(depth + 1) + (left > 1 ? "," : "");
    const std::string& note = dice.pick(notes);
    return formatted(R"({{"notes":{},"sizes":{},"kids":[{}]}})", note, dice.pick(sizes), kids);
  };
  for (int round = 0; round < 60; ++round) {
    const std::vector<std::string> chosen{dice.pick(paths), dice.pick(paths)};
    const std::string document = grow(0);
    SCOPED_TRACE(formatted("{} {} {}", chosen[0], chosen[1], document));
    for (const auto& [type, schema] : schemas) {
      Topic topic(chosen, "remove");
      const std::string stored = topic.under(type, schema).write(document);
      // Not only the same JSON: nothing else is left in the bytes.
      EXPECT_EQ(topic.value(stored), topic.write(topic.served(stored)));
    }
  }
}

/// Any JSON, with repeated and escaped names, white space, and JSON within strings.
std::string any_json(test::Dice& dice, int depth = 0) {
  static const std::string names[] = {R"("pin")",    R"("p\u0069n")", R"( "a" )",
                                      R"("\u0061")", R"("\"")",       "\"p\xffin\""};
  static const std::string scalars[] = {"null",        " 12345",           "true",
                                        R"("1234\n")", R"("{\"pin\":1}")", "\"\xc3\""};
  if (depth == 3 || dice.one_in(depth == 0 ? 10 : 2)) return dice.pick(scalars);
  const bool is_object = !dice.one_in(3);
  std::string text = is_object ? "{" : "[";
  for (std::size_t left = dice.below(5); left > 0; --left) {
    if (is_object) text += dice.pick(names) + ':';
    text += any_json(dice, depth + 1) + (left > 1 ? ", " : "");
  }
  return text + (is_object ? '}' : ']');
}

TEST(RecordMasker, HidesOrWithholdsWhatTheServerDoesInAnyText) {
  const std::string paths[] = {"$.pin", "$..pin", "$.a.pin", "$.*", "$[1]", "$.a[0]", "$..a.*"};
  const std::string treatments[] = {"redact", "remove", "hash", "keep-last:2"};
  const std::string damage[] = {"", "x", "}", ",", std::string(1, '\0')};
  test::Dice dice(3);
  std::size_t changed = 0;
  std::size_t failed = 0;
  for (int round = 0; round < 100; ++round) {
    const std::vector<std::string> chosen{dice.pick(paths), dice.pick(paths)};
    const std::string& with = dice.pick(treatments);
    Topic text(chosen, with);
    Topic packed(chosen, with);
    const serde::SerdePtr msgpack = serde::find("msgpack");
    packed.in(msgpack);
    if (round % 3 == 0) {
      text.inverted();
      packed.inverted();
    }
    const auto compare = [&](Topic& topic, const std::string& stored) {
      SCOPED_TRACE(
          formatted("{} {} {} {}", chosen[0], chosen[1], with, testing::PrintToString(stored)));
      const std::string served = topic.served(stored);
      const auto masked = topic.mask(stored);
      failed += masked ? 0 : 1;
      // The server's reader is not handed the bytes, so it loses nothing that it is not shown.
      if (!masked && served != redacted) {
        EXPECT_THAT(masked.error().message,
                    testing::AnyOf(HasSubstr("would be lost"), HasSubstr("more bytes follow")));
      }
      if (!masked) return;
      ASSERT_NE(served, redacted);
      changed += masked->changed ? 1 : 0;
      std::string shown;
      json::append_minified(shown, topic.read(std::string(masked->value.value())));
      EXPECT_EQ(shown, served);
    };
    for (int i = 0; i < 20; ++i) {
      std::string stored = any_json(dice);
      schema::Warnings warnings;
      std::string bytes = must(msgpack->encode(text.read(stored), warnings));
      if (dice.one_in(5)) {
        const std::string& piece = dice.pick(damage);
        stored.replace(dice.below(stored.size()), 1, piece);
        bytes.replace(dice.below(bytes.size()), 1, piece);
      }
      compare(text, stored);
      compare(packed, bytes);
    }
  }
  EXPECT_GT(std::min(changed, failed), 400U);
}

TEST(RecordMasker, NeverTellsWhetherAHiddenFieldWasNull) {
  const std::pair<SchemaType, const char*> schemas[] = {
      {SchemaType::Avro,
       R"({"type":"record","name":"R","fields":[{"name":"pin","type":["null","boolean","string"]}]})"},
      {SchemaType::Protobuf, R"(syntax = "proto3"; import "google/protobuf/struct.proto";
        message R { google.protobuf.Value pin = 1; })"},
      {SchemaType::Json, R"({"properties":{"pin":{"type":["null","boolean","string"]}}})"}};
  for (const auto& [type, schema] : schemas) {
    for (const std::string with : {"redact", "hash", "keep-last:2", "remove"}) {
      SCOPED_TRACE(formatted("{} {}", schema, with));
      Topic topic({"$.pin"}, with);
      topic.under(type, schema);
      const auto masked = [&](const char* pin) {
        return topic.value(topic.write(formatted(R"({{"pin":{}}})", pin)));
      };
      EXPECT_EQ(masked("null"), masked("true"));
      EXPECT_EQ(masked("null") == masked(R"("4711")"), with == "redact" || with == "remove");
      EXPECT_EQ(topic.read(masked("null")) == R"({"pin":"***"})", with != "remove");
    }
  }
}

TEST(RecordMasker, RemovesWhatAJsonSchemaCanDoWithout) {
  const std::array<const char*, 3> cases[] = {
      {"{}", R"({"x":1,"y":2})", "{}"},
      {R"({"required":["y"]})", R"({"x":1,"y":2})", R"({"y":null})"},
      {R"({"anyOf":[{"required":["x"]},{"required":["z"]}]})", R"({"x":1,"y":2})", R"({"x":null})"},
      {R"({"minItems":1,"items":{"type":"integer"}})", "[1,2,3]", "[0]"},
      {R"({"items":[{"type":"string"},{"type":"integer"}]})", R"(["x",2,3])", R"(["",0])"},
  };
  for (const auto& [field, before, after] : cases) {
    const auto record = [](const char* value) { return framed(formatted(R"({{"a":{}}})", value)); };
    Topic topic({"$.a.*"}, "remove");
    topic.under(SchemaType::Json, formatted(R"({{"properties":{{"a":{}}}}})", field));
    EXPECT_EQ(topic.value(record(before)), record(after));
  }
  Topic topic({"$.*"}, "remove");
  topic.under(SchemaType::Json, R"({"minProperties":1})");
  EXPECT_THAT(topic.value(framed(R"({"x":1})")), HasSubstr("would not be valid"));
}

TEST(RecordMasker, GivesTheSameBytesWhateverIsHidden) {
  for (const auto& [type, schema] : trees) {
    for (const char* with : {"redact", "remove"}) {
      Topic topic({"$..pin"}, with);
      topic.under(type, schema);
      for (unsigned seed = 0; seed < 30; ++seed) {
        const auto masked = [&](unsigned pin_seed) {
          test::Dice dice(seed);
          test::Dice pins(pin_seed);
          return std::string(must(topic.mask(topic.write(tree(dice, pins)))).value.value());
        };
        EXPECT_EQ(masked(seed), masked(seed + 100));
      }
    }
  }
}

TEST(RecordMasker, LeavesAloneWhatHasNothingToHide) {
  Topic topic({"$.pin"}, "remove", {"token"});
  EXPECT_FALSE(must(topic.mask(R"({ "a": 1 })", {{"other", "x"}})).changed);
  const auto tombstone = must(topic.mask(std::nullopt, {{"TOKEN", "x"}, {"other", "y"}}));
  EXPECT_EQ(tombstone.value, std::nullopt);
  EXPECT_EQ(tombstone.key, "key");
  EXPECT_THAT(*tombstone.headers, testing::ElementsAre(wire::RawHeader{"other", "y"}));
}

TEST(RecordMasker, FailsClosed) {
  Topic topic({"$.pin"}, "redact", {"__value_schema_id"});
  topic.under(SchemaType::Avro, R"("string")");
  EXPECT_EQ(topic.value("pin=1"),
            R"(the mask "pii" cannot be applied to the value: it is no JSON object or array)");
  EXPECT_THAT(topic.value(topic.write(R"("{\"pin\":1}")")), HasSubstr("has no fields"));
  EXPECT_THAT(topic.value(framed("\x7e")), HasSubstr("does not fit"));
  EXPECT_THAT(topic.value(framed("a", 2)), HasSubstr("no usable schema"));
  EXPECT_THAT(topic.value("{}", {{"__value_schema_id", "?"}}), HasSubstr("header that names"));
  EXPECT_THAT(Topic({"$.a"}).in(serde::find("protobuf-raw")).value("\x08\1"),
              HasSubstr("written again"));
  EXPECT_THAT(Topic({"$.a"}).in(serde::find("hex")).value("{}"), HasSubstr("no fields"));
  EXPECT_EQ(Topic({"$.a"}).under(SchemaType::Avro, "?").mask(framed("a")).error().fault,
            Fault::NotFound);
}

TEST(RecordMasker, NeverTakesTheRegistrysTroubleForARecords) {
  for (const Fault fault :
       {Fault::Unavailable, Fault::Denied, Fault::Invalid, Fault::Limit, Fault::NotFound}) {
    Topic topic({"$.pin"});
    topic.registry->trouble = fault;
    for (int i = 0; i < 3; ++i)
      EXPECT_EQ(topic.mask(framed("a")).error().fault, Fault::Unavailable);
    EXPECT_EQ(topic.registry->look_ups, 1);
  }
}

TEST(RecordMasker, KeepsTheSchemaInItsHeader) {
  Topic topic({"$.pin"});
  topic.under(SchemaType::Protobuf, proto_tree);
  EXPECT_EQ(topic.value("\n\1z", {{"__value_schema_id", framed("")}}), "\n\3***");
  EXPECT_EQ(topic.value("\n\1z", {{"__value_schema_id", framed("\2\2")}}), "\n\3***");
  // The header is left over from an earlier form.
  EXPECT_EQ(topic.value(framed("\0\n\1z"s), {{"__value_schema_id", framed("")}}),
            framed("\0\n\3***"s));
}

TEST(RecordMasker, ChoosesWhatAJsonSchemaTakes) {
  const std::array<const char*, 3> cases[] = {
      {R"({"type":"string"})", R"("***")", R"("")"},
      {R"({"type":["null","string"]})", R"("***")", "null"},
      {R"({"type":["integer","null"]})", "null", "null"},
      {R"({"type":"integer"})", "0", "0"},
      {R"({"type":"integer","minimum":18})", "18", "18"},
      {R"({"type":"boolean"})", "false", "false"},
      {R"({"enum":["red","blue"]})", R"("red")", R"("red")"},
      {R"({"type":"string","format":"uuid"})", R"("00000000-0000-0000-0000-000000000000")",
       nullptr},
      {R"({"type":"string","pattern":"^[0-9]{4}$"})", R"("0000")", nullptr},
      {R"({"type":"string","maxLength":2})", R"("")", nullptr},
      {R"({"oneOf":[{"type":"null"},{"type":"string","format":"email"}]})", "null", nullptr},
      {R"({"type":"array"})", "[]", nullptr},
      {R"({"type":"object","required":["a","b"],"properties":{"a":{"type":"number"},"b":{"type":["string","null"]},"c":{}}})",
       R"({"a":0,"b":null})", nullptr},
  };
  for (const auto& [field, redacted_as, removed_as] : cases) {
    const std::string schema = formatted(
        R"({{"properties":{{"a":{{"items":{{"required":["pin"],"properties":{{"pin":{}}}}}}}}}}})",
        field);
    const auto record = [](const char* pin) {
      return framed(formatted(R"({{"a":[{{"pin":{}}}]}})", pin));
    };
    for (const char* hidden : {"null", "12", R"("text")"}) {
      EXPECT_EQ(Topic({"$.a.pin"}).under(SchemaType::Json, schema).value(record(hidden)),
                record(redacted_as));
    }
    EXPECT_EQ(Topic({"$.a.pin"}, "remove").under(SchemaType::Json, schema).value(record("1")),
              record(removed_as != nullptr ? removed_as : redacted_as));
  }
}

TEST(RecordMasker, FitsTheRestOfAJsonDocumentOrFails) {
  Topic topic({"$.pin", "$.tags[*]"});
  topic.under(SchemaType::Json, R"({"properties":{"tags":{"uniqueItems":true}},"oneOf":[
    {"properties":{"kind":{"const":"a"},"pin":{"type":"string"}}},
    {"properties":{"kind":{"const":"b"},"pin":{"type":"integer"}}}]})");
  EXPECT_EQ(topic.value(framed(R"({"kind":"a","pin":"z"})")),
            framed(R"({"kind":"a","pin":"***"})"));
  EXPECT_EQ(topic.value(framed(R"({"kind":"b","pin":5})")), framed(R"({"kind":"b","pin":0})"));
  EXPECT_THAT(topic.value(framed(R"({"kind":"a","tags":[1,2]})")), HasSubstr("would not be valid"));
}

TEST(RecordMasker, KeepsMessagePackTypesThatJsonLacks) {
  const std::string rest = "\1\xc4\1z\xa1"s + "f\xca\x3f\x80\0\0"s;
  const std::string stored = "\x83\xa3pin\x92\1\2" + rest;
  const auto masked = [&](const char* path, const char* with) {
    return Topic({path}, with).in(serde::find("msgpack")).value(stored);
  };
  EXPECT_EQ(masked("$.pin", "redact"), "\x83\xa3pin\xa3***" + rest);
  EXPECT_EQ(masked("$.pin", "remove"), "\x82" + rest);
  EXPECT_EQ(masked("$.pin[0]", "remove"), "\x83\xa3pin\x91\2" + rest);
  EXPECT_EQ(masked("$.none", "redact"), "\x83\xa3pin\x92\1\2" + rest);
}

TEST(RecordMasker, ChangesNothingButMaskedFieldsOrFails) {
  const std::string window = "\0\0\1\x99\1\2\3\4"s;
  const std::string avro = framed("\2a\2b\0\0"s);
  for (const char* path : {"$.pin", "$.absent"}) {
    EXPECT_THAT(Topic({path}).under(SchemaType::Avro, avro_tree).value(avro + window),
                HasSubstr("its schema does not explain"));
    EXPECT_THAT(Topic({path}).under(SchemaType::Protobuf, proto_tree).value(framed("\0\x4a\1z"s)),
                HasSubstr("its schema does not explain"));
    EXPECT_THAT(Topic({path}).in(serde::find("msgpack")).value("\x81\xa3pin\1" + window),
                HasSubstr("more bytes follow"));
  }
  EXPECT_THAT(Topic({"$.pin"}).value("{\"pin\":1,\"city\":\"Troms\xf8\"}"), HasSubstr("not UTF-8"));
  EXPECT_EQ(Topic({"$.pin"}).value("{\"pin\":\"\xf8\"}"), R"({"pin":"***"})");

  Topic hashed({}, "hash");
  hashed.under(SchemaType::Avro, R"("string")");
  EXPECT_THAT(hashed.value(framed("\2a") + window), HasSubstr("reads only part of it"));
  EXPECT_EQ(hashed.served(framed("\2a") + window), redacted);

  // An allow-list hides whatever it does not name.
  EXPECT_EQ(Topic({"$.name"}).inverted().under(SchemaType::Avro, avro_tree).value(avro + window),
            framed("\6***\2b\0\0"s));
}

TEST(RecordMasker, MasksJsonWithinStringsAndBytes) {
  const std::string inner = R"({"pin":1,"n":2})";
  const std::string masked = R"({"pin":"***","n":2})";
  const auto avro = [](const std::string& text) {
    return framed('\2' + (static_cast<char>(2 * text.size()) + text));
  };
  const auto sized = [](char head, const std::string& text) {
    return head + (static_cast<char>(text.size()) + text);
  };
  for (const char* type : {"string", "bytes"}) {
    Topic topic({"$.a.pin"});
    topic.under(
        SchemaType::Avro,
        formatted(
            R"({{"type":"record","name":"R","fields":[{{"name":"a","type":["null","{}"]}}]}})",
            type));
    EXPECT_EQ(topic.value(avro(inner)), avro(masked));
    EXPECT_EQ(topic.read(avro(masked)), topic.served(avro(inner)));
    EXPECT_EQ(topic.value(avro(inner.substr(0, 9))), avro("***"));
  }
  for (const std::string type : {"string", "bytes", "google.protobuf.StringValue",
                                 "google.protobuf.BytesValue", "google.protobuf.Value"}) {
    const auto proto = [&](const std::string& text) {
      const char tag = type.ends_with(".Value") ? '\x1a' : '\n';
      return framed('\0' + sized('\n', type.contains('.') ? sized(tag, text) : text));
    };
    Topic topic({"$.a.pin"});
    topic.under(SchemaType::Protobuf, formatted(R"(syntax = "proto3";
      import "google/protobuf/wrappers.proto"; import "google/protobuf/struct.proto";
      message R {{ {} a = 1; }})",
                                                type));
    EXPECT_EQ(topic.value(proto(inner)), proto(masked)) << type;
    EXPECT_EQ(topic.read(proto(masked)), topic.served(proto(inner))) << type;
  }
  EXPECT_EQ(
      Topic({"$.a.pin"}).in(serde::find("msgpack")).value("\x81\xa1"s + 'a' + sized('\xc4', inner)),
      "\x81\xa1"s + 'a' + sized('\xc4', masked));
}

TEST(RecordMasker, HidesTheContentOfAForeignAnyOnTheServerToo) {
  Topic topic({"$..pin"});
  topic.under(SchemaType::Protobuf, R"(syntax = "proto3"; import "google/protobuf/any.proto";
    message R { google.protobuf.Any a = 1; })");
  const std::string stored = framed("\0\n\x0b\n\3x/Y\x12\4\n\2zq"s);
  EXPECT_EQ(topic.served(stored), R"({"a":{"@type":"x/Y","value":"***"}})");
  EXPECT_EQ(topic.value(stored), framed("\0\n\5\n\3x/Y"s));
}

TEST(RecordMasker, AnAllowListShowsWhatTheServerShowsInEveryFormat) {
  const std::string paths[] = {"$.name",    "$..name",       "$.kids.name",
                               "$.tags[0]", "$.kids[1].pin", "$.pin.inner"};
  test::Dice dice(4);
  for (int round = 0; round < 40; ++round) {
    // Avro and Protobuf have no text to put in a container's place, so those are always entered.
    const std::vector<std::string> chosen{dice.pick(paths), dice.pick(paths), "$..none"};
    const std::string document = tree(dice, dice);
    SCOPED_TRACE(formatted("{} {}", chosen[0], chosen[1]));
    for (const auto& [type, schema] : trees) {
      Topic topic(chosen, round % 2 == 0 ? "redact" : "hash");
      const std::string stored = topic.inverted().under(type, schema).write(document);
      EXPECT_EQ(topic.read(topic.value(stored)), topic.served(stored));
      EXPECT_NE(topic.served(stored), topic.read(stored));
    }
  }
}

TEST(RecordMasker, AnAllowListRemovesItemsWithTheirKeys) {
  const std::pair<SchemaType, const char*> schemas[] = {
      {SchemaType::Avro, R"({"type":"record","name":"R","fields":[
        {"name":"notes","type":{"type":"map","values":"string"}},
        {"name":"sizes","type":{"type":"array","items":"int"}}]})"},
      {SchemaType::Protobuf,
       R"(syntax = "proto3"; message R { map<string, string> notes = 1; repeated int32 sizes = 2; })"}};
  for (const auto& [type, schema] : schemas) {
    Topic topic({"$..a", "$.sizes[1]"}, "remove");
    topic.inverted().under(type, schema);
    EXPECT_EQ(topic.value(topic.write(R"({"notes":{"zq":"1","a":"2"},"sizes":[7,8,9]})")),
              topic.write(R"({"notes":{"a":"2"},"sizes":[8]})"));
  }
}

TEST(RecordMasker, KeepsAWholeValueInItsFormat) {
  const std::string hash = Topic({}, "hash").served("ab");
  EXPECT_EQ(Topic({}, "hash").value("ab"), hash);
  EXPECT_EQ(Topic({}, "remove").value("ab"), "");
  EXPECT_EQ(Topic({}).in(serde::find("int64")).value("12345678"), std::string(8, '\0'));
  EXPECT_EQ(Topic({}).in(serde::find("uuid")).value("?"), std::string(16, '\0'));
  EXPECT_EQ(Topic({}).in(serde::find("msgpack")).value("\x80"), "\xa3***");
  EXPECT_EQ(Topic({}, "hash").under(SchemaType::Avro, R"("string")").value(framed("\4ab")),
            framed('0' + hash));
  EXPECT_EQ(Topic({}, "hash").under(SchemaType::Avro, R"("long")").value(framed("\4")),
            framed("\0"s));
  EXPECT_EQ(Topic({}).under(SchemaType::Avro, avro_tree).value(framed("\2a\2b\0\0"s)),
            framed("\0\0\0\0"s));
  EXPECT_EQ(Topic({}).under(SchemaType::Protobuf, proto_tree).value(framed("\2\2\n\1z")),
            framed("\2\2"));
  const char* const strict =
      R"(syntax = "proto2"; message M { required int32 n = 1; optional string s = 2; })";
  EXPECT_EQ(Topic({}).under(SchemaType::Protobuf, strict).value(framed("\0\x08\7\x12\1z"s)),
            framed("\0\x08\0"s));
  EXPECT_EQ(Topic({})
                .under(SchemaType::Avro, R"({"type":"array","items":"int"})")
                .value(framed("\2\2\0"s)),
            framed("\0"s));
  EXPECT_EQ(Topic({}).under(SchemaType::Json, R"({"type":"object"})").value(framed(R"({"a":1})")),
            framed("{}"));
}

/// A serde of JSON text that offers masks no way to rewrite a record.
class PlainJsonSerde final : public serde::Serde {
 public:
  [[nodiscard]] std::string_view name() const override { return "plain-json"; }
  [[nodiscard]] serde::Traits traits() const override { return {.documents = true}; }
  [[nodiscard]] Result<serde::Decoded> decode(const serde::DecodeInput& input,
                                              serde::Scratch& /*scratch*/) const override {
    return serde::Decoded{.text = input.bytes};
  }
};

TEST(RecordMasker, FailsUnderASerdeThatOffersNoRewriting) {
  const auto own = std::make_shared<PlainJsonSerde>();
  const std::string stored = R"({"pin":"zq"})";
  const auto refused = HasSubstr("plain-json cannot be written again");
  EXPECT_THAT(Topic({"$.pin"}).in(own).value(stored), refused);
  EXPECT_THAT(Topic({"$.other"}).in(own).value(stored), refused);
  EXPECT_THAT(Topic({}).in(own).value(stored), refused);
  EXPECT_EQ(Topic({"$.pin"}).in(own).served(stored), R"({"pin":"***"})");
}

TEST(RecordMasker, MasksByASchemaFile) {
  const auto schema =
      std::make_shared<serde::CompiledSchema>(must(avro::compile({"tree", avro_tree})));
  EXPECT_EQ(Topic({"$.pin"}).in(serde::schema_serde("avro", schema)).value("\2a\2b\0\0"s),
            "\6***\2b\0\0"s);
}

}  // namespace
}  // namespace sluice::mask

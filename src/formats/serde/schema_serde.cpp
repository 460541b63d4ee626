#include "formats/serde/schema_serde.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/core/strings.h"
#include "base/json/parser.h"
#include "base/text/fold.h"
#include "base/text/utf8.h"
#include "formats/schema/document.h"

namespace sluice::serde {
namespace {

std::atomic<std::uint64_t> last_serial = 0;

class SchemaSerde final : public Serde, public std::enable_shared_from_this<SchemaSerde> {
 public:
  SchemaSerde(std::string name, CompiledSchemaPtr schema, schema::Style style, std::string prefix)
      : name_(std::move(name)),
        schema_(std::move(schema)),
        style_(style),
        prefix_(std::move(prefix)) {}

  [[nodiscard]] std::string_view name() const override { return name_; }
  [[nodiscard]] CompiledSchemaPtr fixed_schema() const override { return schema_; }
  [[nodiscard]] Traits traits() const override { return {.documents = true, .projects = true}; }

  [[nodiscard]] Result<Decoded> decode(const DecodeInput& input, Scratch& scratch) const override {
    if (!input.bytes.starts_with(prefix_)) return Decoded{.note = "it names another schema"};
    auto* own = scratch.memo_as<Own>();
    if (own == nullptr || own->owner.get() != this) [[unlikely]] {
      auto made = std::make_unique<Own>(shared_from_this(), input.projection);
      own = made.get();
      scratch.memo = std::move(made);
    }
    return own->reader.read(input.bytes.substr(prefix_.size()), scratch);
  }

  [[nodiscard]] Result<std::string> encode(std::string_view text,
                                           schema::Warnings& warnings) const override {
    thread_local json::Parser parser;
    std::string bytes = prefix_;
    const Result<> encoded = schema::parse_document(text, parser).and_then([&](json::Node value) {
      return schema_->codec->encode(value, bytes, warnings);
    });
    if (encoded) return bytes;
    if (!schema_->takes_bare_text || json::starts_like_container(text) ||
        trim(text).starts_with('"') || trim(text) == "null" || !text::is_utf8(text)) {
      return fail(encoded.error());
    }
    const auto bare = json::Token::make(json::Kind::String, text);
    bytes = prefix_;
    if (schema_->codec->encode(json::Node(&bare), bytes, warnings)) return bytes;
    return fail(encoded.error());
  }

 private:
  struct Own final : Memo {
    Own(std::shared_ptr<const SchemaSerde> serde, const json::Projection* projection)
        : owner(std::move(serde)), reader(owner->schema_, owner->style_, projection) {}

    std::shared_ptr<const SchemaSerde> owner;
    SchemaReader reader;
  };

  std::string name_;
  CompiledSchemaPtr schema_;
  schema::Style style_;
  std::string prefix_;
};

}  // namespace

SchemaText::SchemaText(const schema::Vocabulary& vocabulary)
    : words_{U"true", U"false", U"null", U"nan", U"-infinity"}, alphabets_{U"0123456789+-.e"} {
  for (const std::string& word : vocabulary.words) words_.push_back(text::fold(word));
  for (const std::string& letters : vocabulary.alphabets) alphabets_.push_back(text::fold(letters));
}

bool SchemaText::only_stored(std::string_view piece) const {
  const std::u32string folded = text::fold(piece);
  const auto in_word = [&](const std::u32string& word) { return word.contains(folded); };
  const auto in_alphabet = [&](const std::u32string& letters) {
    return folded.find_first_not_of(letters) == std::u32string::npos;
  };
  return std::ranges::none_of(words_, in_word) && std::ranges::none_of(alphabets_, in_alphabet);
}

CompiledSchema::CompiledSchema(schema::CodecPtr of, bool is_avro, std::string texts)
    : serial(++last_serial),
      codec(std::move(of)),
      takes_bare_text(is_avro),
      source(std::move(texts)) {
  if (const auto vocabulary = codec->vocabulary()) schema_text.emplace(*vocabulary);
}

std::optional<std::string> CompiledSchema::restate(json::Node typed) const {
  std::string bytes;
  schema::Warnings warnings;
  if (!codec->encode(typed, bytes, warnings) || !warnings.empty()) return std::nullopt;
  schema::Writer text;
  std::string note;
  if (!codec->decoder({}, json::Projection::whole())->decode(bytes, text, note))
    return std::nullopt;
  return std::string(text.text());
}

SchemaReader::SchemaReader(CompiledSchemaPtr schema, schema::Style style,
                           const json::Projection* projection)
    : schema_(std::move(schema)),
      decoder_(schema_->codec->decoder(
          style, projection != nullptr ? *projection : json::Projection::whole())),
      in_default_style_(style == schema::Style() ? schema_.get() : nullptr) {}

SerdePtr schema_serde(std::string name, CompiledSchemaPtr schema, schema::Style style,
                      std::string prefix) {
  return std::make_shared<SchemaSerde>(std::move(name), std::move(schema), style,
                                       std::move(prefix));
}

}  // namespace sluice::serde

#pragma once

// What has to hold for the codec of any schema.

#include "base/json/number.h"
#include "base/text/utf8.h"
#include "documents.h"
#include "formats/schema/concealer.h"
#include "formats/schema/sample.h"

namespace sluice::fuzz {

/// Hides the members and elements that `salt` happens to pick.
class SaltedGuide final : public schema::Guide {
 public:
  explicit SaltedGuide(unsigned salt) : salt_(salt) {}

  Next into_member(Place /*from*/, std::string_view name) override {
    return pick(name.empty() ? 0 : name.size() + static_cast<unsigned char>(name.back()), member);
  }
  Next into_element(Place /*from*/, std::int64_t index) override {
    return pick(static_cast<std::size_t>(index), element);
  }
  [[nodiscard]] bool removes(Place hidden) const override {
    return hidden == member && (salt_ & 1) != 0;
  }
  std::optional<std::string_view> conceal(Place /*hidden*/,
                                          std::optional<std::string_view> /*text*/) override {
    if ((salt_ & 1) != 0) return std::nullopt;
    return "***";
  }

  /// Adds the strings in hidden values to `hidden`, and gives a text of all else.
  std::string divide(json::Node node, std::vector<std::string_view>& hidden) {
    if (!node.is_container()) return canonical(node);
    const bool is_object = node.kind() == json::Kind::Object;
    std::string shown = "(";
    std::int64_t index = 0;
    for (const json::Node child : node.children()) {
      const Step step =
          (is_object ? into_member(root, child.name().text()) : into_element(root, index++)).step;
      if (step == Step::Hidden) {
        std::ranges::copy(strings_in(child), std::back_inserter(hidden));
        continue;
      }
      if (is_object) shown += canonical(child.name());
      (shown += step == Step::Clear ? canonical(child) : divide(child, hidden)) += ',';
    }
    return shown + ')';
  }

 private:
  static constexpr Place member = 1;
  static constexpr Place element = 2;

  [[nodiscard]] Next pick(std::size_t key, Place hidden) const {
    const std::size_t lot = (((key + 1) * (salt_ + 1) * 0x9E3779B97F4A7C15) >> 40U) % 8;
    if (lot < 2) return {Step::Hidden, hidden};
    return {lot == 2 ? Step::Clear : Step::Inside};
  }

  unsigned salt_;
};

/// A codec with its decoders, which are reused as a read reuses them.
class CodecCheck {
 public:
  explicit CodecCheck(schema::CodecPtr codec)
      : codec_(std::move(codec)),
        plain_(codec_->decoder({}, json::Projection::whole())),
        styled_(codec_->decoder({true, schema::Unions::Full}, json::Projection::whole())),
        skipping_(codec_->decoder({}, nothing_)),
        vocabulary_(codec_->vocabulary()) {
    if (const auto sample = schema::sample_of(*codec_)) write(*sample, 0);
  }

  /// A byte that picks what to hide, then either JSON to write or data to read.
  void check(Bytes input) {
    const unsigned salt = take_byte(input);
    write(input, salt);
    read(input, salt);
  }

 private:
  static std::optional<std::string> decode(schema::Decoder& decoder, Bytes bytes) {
    schema::Writer out;
    std::string note;
    if (decoder.decode(bytes, out, note)) return std::string(out.text());
    require(!note.empty());
    return std::nullopt;
  }

  std::optional<std::string> encode(Bytes text) {
    const auto value = parse(written_, text);
    std::string bytes;
    schema::Warnings warnings;
    if (!value || !codec_->encode(*value, bytes, warnings)) return std::nullopt;
    return bytes;
  }

  /// Whatever is written can be read.
  void write(Bytes text, unsigned salt) {
    if (const auto bytes = encode(text)) require(read(Exact(*bytes), salt), {text});
  }

  bool read(Bytes bytes, unsigned salt) {
    const auto text = decode(*plain_, bytes);
    for (schema::Decoder* other : {styled_.get(), skipping_.get()}) {
      const auto shown = decode(*other, bytes);
      require(shown.has_value() == text.has_value(), {text.value_or(""), shown.value_or("")});
      if (shown) require(parse(read_, *shown).has_value(), {*shown});
    }
    const auto concealed = conceal(bytes, salt);
    if (!text) return false;
    const auto root = parse(read_, *text);
    require(root.has_value(), {*text});
    check_vocabulary(*root, bytes);
    if (concealed) check_concealed(*root, *concealed, salt);
    if (const auto again = encode(*text)) require(decode(*plain_, *again).has_value(), {*text});
    return true;
  }

  /// A search of the bytes would miss an ASCII string that comes from nowhere.
  void check_vocabulary(json::Node root, Bytes bytes) const {
    if (!vocabulary_) return;
    for (const std::string_view text : strings_in(root)) {
      const auto spells = [&](const std::string& alphabet) {
        return text.find_first_not_of(alphabet) == std::string_view::npos;
      };
      if (std::ranges::any_of(text, text::is_continuation)) continue;
      require(bytes.contains(text) || json::spells_number(text) || text == "true" ||
                  text == "false" || text == "NaN" || text.ends_with("Infinity") ||
                  std::ranges::contains(vocabulary_->words, text) ||
                  std::ranges::any_of(vocabulary_->alphabets, spells),
              {text, root.text()});
    }
  }

  /// Nothing when the bytes are withheld.
  std::optional<std::string> conceal(Bytes bytes, unsigned salt) const {
    const auto concealer = codec_->concealer();
    if (concealer == nullptr) return std::nullopt;
    SaltedGuide guide(salt);
    std::string out;
    const auto outcome = concealer->conceal(bytes, guide, out);
    if (outcome == schema::Concealer::Outcome::Unfit) return std::nullopt;
    return outcome == schema::Concealer::Outcome::Unchanged ? std::string(bytes) : out;
  }

  /// The rest reads as before, and no hidden value still says "secret", unless the schema does.
  void check_concealed(json::Node before, Bytes concealed, unsigned salt) {
    const auto text = decode(*plain_, Exact(concealed));
    require(text.has_value(), {before.text()});
    const auto after = parse(written_, *text);
    SaltedGuide guide(salt);
    std::vector<std::string_view> hidden;
    const std::string shown = guide.divide(before, hidden);
    hidden.clear();
    require(after.has_value(), {*text});
    // Protobuf's Any loses a payload whose type is unknown or hidden.
    require(guide.divide(*after, hidden) == shown || before.text().contains("\"@type\""),
            {before.text(), *text});
    if (!vocabulary_ || std::ranges::contains(vocabulary_->words, "secret")) return;
    require(!std::ranges::contains(hidden, "secret"), {before.text(), *text});
  }

  schema::CodecPtr codec_;
  json::Projection nothing_;
  std::unique_ptr<schema::Decoder> plain_;
  std::unique_ptr<schema::Decoder> styled_;
  std::unique_ptr<schema::Decoder> skipping_;
  std::optional<schema::Vocabulary> vocabulary_;
  json::Parser read_;
  json::Parser written_;
};

}  // namespace sluice::fuzz

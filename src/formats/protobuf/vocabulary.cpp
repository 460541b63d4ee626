#include "formats/protobuf/vocabulary.h"

#include <set>
#include <string>

#include "formats/protobuf/well_known.h"
#include "base/text/utf8.h"

namespace sluice::protobuf {
namespace {

/// For numbers that are written as strings.
constexpr std::string_view integer_alphabet = "0123456789-";

struct Gathered {
  void add(const Message& type, const Field& field) {
    const bool named =
        type.form == Form::Object || type.form == Form::Timestamp || type.form == Form::Duration;
    if (named && !type.is_entry) words.insert(field.name);
    if (std::string spare; !field.default_text.empty()) {
      words.emplace(text::as_utf8(field.default_text, spare));
    }
    if (field.enumeration != nullptr && !field.enumeration->is_null) {
      for (const Enum::Symbol& symbol : field.enumeration->symbols) {
        if (field.enumeration->find(symbol.number) == &symbol) words.insert(symbol.name);
      }
    }
    if (field.type == Type::Bytes) alphabets.emplace(schema::base64_alphabet);
    const bool is_key = type.is_entry && field.index == 0;
    if (is_key && field.type == Type::Bool) {
      words.insert({"true", "false"});
    } else if (is_long(field.type) || (is_key && field.type != Type::String)) {
      alphabets.emplace(integer_alphabet);
    }
  }

  std::set<std::string> words;
  std::set<std::string> alphabets;
};

}  // namespace

std::optional<schema::Vocabulary> vocabulary_of(const Plan& plan,
                                               std::vector<const Message*> types) {
  Gathered all;
  std::set<const Message*> seen;
  while (!types.empty()) {
    const Message& type = *types.back();
    types.pop_back();
    if (!seen.insert(&type).second) continue;
    if (type.form == Form::FieldMask) return std::nullopt;
    if (type.form == Form::Timestamp) all.alphabets.emplace(timestamp_alphabet);
    if (type.form == Form::Duration) all.alphabets.emplace(duration_alphabet);
    if (type.form == Form::Any) {
      all.words.insert({"@type", "value"});
      for (const auto& [name, content] : plan.by_name) types.push_back(content);
    }
    for (const Field& field : type.fields) {
      all.add(type, field);
      if (field.message != nullptr) types.push_back(field.message);
    }
  }
  return schema::Vocabulary{.words = {all.words.begin(), all.words.end()},
                           .alphabets = {all.alphabets.begin(), all.alphabets.end()}};
}

}  // namespace sluice::protobuf

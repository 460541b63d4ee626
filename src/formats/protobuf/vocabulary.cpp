#include "formats/protobuf/vocabulary.h"

#include <set>
#include <string>

#include "base/text/utf8.h"
#include "formats/protobuf/well_known.h"

namespace sluice::protobuf {
namespace {

/// For numbers that are written as strings.
constexpr std::string_view integer_alphabet = "0123456789-";

struct Gathered {
  void add(const ProtoMessage& type, const ProtoField& field) {
    const bool named = type.form == JsonForm::Object || type.form == JsonForm::Timestamp ||
                       type.form == JsonForm::Duration;
    if (named && !type.is_entry) words.insert(field.name);
    if (std::string spare; !field.default_text.empty()) {
      words.emplace(text::as_utf8(field.default_text, spare));
    }
    if (field.enumeration != nullptr && !field.enumeration->is_null) {
      for (const Enum::Symbol& symbol : field.enumeration->symbols) {
        if (field.enumeration->find(symbol.number) == &symbol) words.insert(symbol.name);
      }
    }
    if (field.type == ProtoType::Bytes) alphabets.emplace(schema::base64_alphabet);
    const bool is_key = type.is_entry && field.index == 0;
    if (is_key && field.type == ProtoType::Bool) {
      words.insert({"true", "false"});
    } else if (is_long(field.type) || (is_key && field.type != ProtoType::String)) {
      alphabets.emplace(integer_alphabet);
    }
  }

  std::set<std::string> words;
  std::set<std::string> alphabets;
};

}  // namespace

std::optional<schema::Vocabulary> vocabulary_of(const ProtoPlan& plan,
                                                std::vector<const ProtoMessage*> types) {
  Gathered all;
  std::set<const ProtoMessage*> seen;
  while (!types.empty()) {
    const ProtoMessage& type = *types.back();
    types.pop_back();
    if (!seen.insert(&type).second) continue;
    if (type.form == JsonForm::FieldMask) return std::nullopt;
    if (type.form == JsonForm::Timestamp) all.alphabets.emplace(timestamp_alphabet);
    if (type.form == JsonForm::Duration) all.alphabets.emplace(duration_alphabet);
    if (type.form == JsonForm::Any) {
      all.words.insert({"@type", "value"});
      for (const auto& [name, content] : plan.by_name) types.push_back(content);
    }
    for (const ProtoField& field : type.fields) {
      all.add(type, field);
      if (field.message != nullptr) types.push_back(field.message);
    }
  }
  return schema::Vocabulary{.words = {all.words.begin(), all.words.end()},
                            .alphabets = {all.alphabets.begin(), all.alphabets.end()}};
}

}  // namespace sluice::protobuf

#pragma once

#include <set>
#include <string>
#include <utility>

#include "base/core/text_file.h"
#include "base/text/dice.h"
#include "formats/protobuf/plan.h"
#include "formats/protobuf/schema.h"
#include "formats/protobuf/support.h"

namespace sluice::protobuf {

/// Makes stored messages with their fields in any order and any number of times, and some damage.
class Maker {
 public:
  Maker(const std::string& path, unsigned seed) : dice(seed) {
    const auto none = [](const std::string&) { return std::optional<schema::SchemaSource>(); };
    plan_ = test::must(load_schema({path, test::must(read_text_file(path))}, {none, ""}));
  }

  [[nodiscard]] const ProtoMessage& root() const { return *plan_->top.front(); }

  std::string undamaged() { return message(root(), 0); }

  std::string payload() {
    std::string bytes = undamaged();
    if (dice.one_in(3)) {
      bytes.replace(dice.below(bytes.size() + 1), dice.below(2), dice.below(2),
                    static_cast<char>(dice.below(256)));
    }
    return bytes;
  }

  static constexpr std::string_view canary = "CANARY";

  test::Dice dice;
  /// Fields of these names get their content from `secret_dice`, and a canary in most strings.
  std::set<std::string, std::less<>> secrets;
  test::Dice secret_dice{0};

 private:
  std::string message(const ProtoMessage& type, int depth) {
    std::string bytes;
    if (type.form == JsonForm::Any && !dice.one_in(4)) {
      const ProtoMessage& content = dice.pick(plan_->messages);
      bytes = sized(1, "x/" + content.name) + sized(2, message(content, depth + 1));
      if (!dice.one_in(4)) return bytes;
    }
    if (type.fields.empty() || depth > 4) return bytes;
    const ProtoField* field = nullptr;
    for (std::size_t left = dice.below(depth == 0 ? 12 : 4); left > 0; --left) {
      if (field == nullptr || !dice.one_in(4)) field = &dice.pick(type.fields);
      const bool begins_secret = !in_secret_ && !type.is_entry &&
                                 !type.name.starts_with("google.") && secrets.contains(field->name);
      bytes += begins_secret ? secret_item(*field, depth) : item(*field, depth);
    }
    return bytes;
  }

  std::string secret_item(const ProtoField& field, int depth) {
    std::swap(dice, secret_dice);
    in_secret_ = true;
    std::string bytes = item(field, depth);
    in_secret_ = false;
    std::swap(dice, secret_dice);
    return bytes;
  }

  std::string item(const ProtoField& field, int depth) {
    const WireType wire = wire_of(field.type);
    const std::string content = field.message != nullptr  ? message(*field.message, depth + 1)
                                : wire == WireType::Sized ? words()
                                                          : number(wire);
    if (wire == WireType::Sized) return sized(field.number, content);
    if (wire != WireType::Group && field.repeated && dice.one_in(2)) {
      return sized(field.number, content + number(wire));
    }
    std::string bytes;
    append_varint(bytes, make_tag(field.number, wire));
    bytes += content;
    if (wire == WireType::Group) append_varint(bytes, make_tag(field.number, WireType::GroupEnd));
    return bytes;
  }

  std::string words() {
    constexpr std::string_view pieces[] = {"ash", "Elm", "ø", "\"", "\n", " "};
    const std::string text = dice.text(pieces, 0, 2);
    return in_secret_ && !text.empty() ? text + std::string(canary) : text;
  }

  std::string number(WireType wire) {
    std::string bytes;
    if (wire == WireType::Varint) {
      const std::uint64_t size = dice.one_in(2) ? dice.below(8) : dice.below(1U << 31);
      append_varint(bytes, dice.one_in(5) ? 0 - size : size);
    }
    for (int left = wire == WireType::Fixed64   ? 8
                    : wire == WireType::Fixed32 ? 4
                                                : 0;
         left > 0; --left) {
      bytes += static_cast<char>(dice.below(256));
    }
    return bytes;
  }

  std::shared_ptr<const ProtoPlan> plan_;
  bool in_secret_ = false;
};

}  // namespace sluice::protobuf

#include "formats/protobuf/encoder.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/core/base64.h"
#include "base/core/spelling.h"
#include "base/core/strings.h"
#include "formats/protobuf/output.h"
#include "formats/protobuf/well_known.h"
#include "formats/schema/document.h"

namespace sluice::protobuf {
namespace {

using json::Kind;
using json::Node;
using schema::DocumentPath;

constexpr std::string_view type_member = "@type";

/// Whether a value that is zero or empty is stored.
enum class Zero { Stored, Omitted };

/// Whether null is one of the field's values. Otherwise it stands for none.
bool takes_null(const ProtoField& field) {
  return (field.message != nullptr && field.message->form == JsonForm::Value) ||
         (field.enumeration != nullptr && field.enumeration->is_null);
}

Result<const ProtoField*> find_field(const ProtoMessage& type, std::string_view name,
                                     const DocumentPath& place) {
  for (const auto spelling : {&ProtoField::name, &ProtoField::camel_name}) {
    const auto field = std::ranges::find(type.fields, name, spelling);
    if (field != type.fields.end()) return &*field;
  }
  std::vector<std::string> names;
  names.reserve(type.fields.size());
  for (const ProtoField& field : type.fields) names.push_back(field.name);
  const auto near = near_name(name, names);
  return place.member(name).refuse("{} has no such field{}", type.name,
                                   near ? formatted("; did you mean {}?", *near) : "");
}

Result<std::string> bytes_of(Node value, const DocumentPath& place) {
  auto bytes = value.kind() == Kind::String ? base64_decode(value.text()) : std::nullopt;
  if (!bytes) return place.refuse("a string of Base64 is required");
  return *std::move(bytes);
}

/// The place, in `google.protobuf.Value`, of the field that holds a kind of value.
std::size_t value_field(Kind kind) {
  constexpr std::array kinds{Kind::Null,    Kind::Number, Kind::String,
                             Kind::Boolean, Kind::Object, Kind::Array};
  return static_cast<std::size_t>(std::ranges::find(kinds, kind) - kinds.begin());
}

class Encoder {
 public:
  /// With `unknown`, members that the schema lacks are listed there and left out.
  Encoder(const ProtoPlan& plan, std::string& out,
          std::vector<schema::UnknownMember>* unknown = nullptr)
      : plan_(plan), out_(out), unknown_(unknown) {}

  Result<> message(const ProtoMessage& type, Node value, const DocumentPath& place, int depth) {
    if (depth > max_nesting) return place.refuse("{}", describe(WireFlaw::Deep));
    switch (type.form) {
      case JsonForm::Any:
        return any(value, place, depth);
      case JsonForm::Timestamp:
      case JsonForm::Duration:
        if (value.kind() == Kind::Object) break;
        return time(type.form, value, place);
      case JsonForm::FieldMask:
        if (value.kind() != Kind::String) return place.refuse("a string of paths is required");
        for (const std::string_view path : split(value.text(), ',')) {
          put_bytes(1, snake_case(path), Zero::Omitted);
        }
        return {};
      case JsonForm::Bare:
        return field(type.fields.front(), value, place, depth);
      case JsonForm::Value:
        return field(type.fields[value_field(value.kind())], value, place, depth);
      case JsonForm::Object:
        break;
    }
    return object(type, value, place, depth, false);
  }

 private:
  void put_number(std::uint32_t number, WireType wire, std::uint64_t bits, Zero zero) {
    if (bits == 0 && zero == Zero::Omitted) return;
    append_tag(out_, number, wire);
    append_bits(out_, wire, bits);
  }

  void put_bytes(std::uint32_t number, Bytes bytes, Zero zero) {
    const std::size_t start = out_.size();
    out_ += bytes;
    enclose(number, start, zero);
  }

  /// Makes a sized field of what was written from `start` on.
  void enclose(std::uint32_t number, std::size_t start, Zero zero) {
    if (out_.size() == start && zero == Zero::Omitted) return;
    std::string head;
    append_varint(head, make_tag(number, WireType::Sized));
    append_varint(head, out_.size() - start);
    out_.insert(start, head);
  }

  /// With `typed`, the object is an `Any`, whose `@type` is no field.
  Result<> object(const ProtoMessage& type, Node value, const DocumentPath& place, int depth,
                  bool typed) {
    if (value.kind() != Kind::Object) return place.refuse("an object is required");
    std::vector<std::optional<Node>> given(type.fields.size());
    std::vector<const ProtoField*> chosen(type.oneofs);
    for (const Node member : value.children()) {
      const std::string_view name = member.name().text();
      if (typed && name == type_member) continue;
      const auto found = find_field(type, name, place);
      if (!found) {
        if (unknown_ == nullptr) return fail(found.error());
        unknown_->push_back({member, place.member(name).spelled()});
        continue;
      }
      const ProtoField& known = **found;
      if (member.kind() == Kind::Null && (known.repeated || !takes_null(known))) continue;
      if (given[known.index]) return place.member(name).refuse("the field is given twice");
      given[known.index] = member;
      if (known.oneof == no_oneof) continue;
      if (const ProtoField* rival = std::exchange(chosen[known.oneof], &known)) {
        return place.member(name).refuse("{} is given too, and a oneof takes only one of them",
                                         rival->name);
      }
    }
    for (const ProtoField& known : type.fields) {
      if (const std::optional<Node> member = given[known.index]) {
        SLUICE_TRY(field(known, *member, place.member(member->name().text()), depth));
      } else if (known.required) {
        return place.member(known.name).refuse("the field is required");
      }
    }
    return {};
  }

  Result<> field(const ProtoField& known, Node value, const DocumentPath& place, int depth) {
    if (known.map) return map(known, value, place, depth + 1);
    if (!known.repeated) {
      return single(known, value, place, depth, known.presence ? Zero::Stored : Zero::Omitted);
    }
    if (value.kind() != Kind::Array) return place.refuse("an array is required");
    const std::size_t start = out_.size();
    std::size_t index = 0;
    for (const Node element : value.children()) {
      const DocumentPath here = place.element(index++);
      if (known.packed) {
        append_bits(out_, wire_of(known.type), SLUICE_TRY(stored_bits(known, element, here)));
      } else {
        SLUICE_TRY(single(known, element, here, depth, Zero::Stored));
      }
    }
    if (known.packed) enclose(known.number, start, Zero::Omitted);
    return {};
  }

  Result<> single(const ProtoField& known, Node value, const DocumentPath& place, int depth,
                  Zero zero) {
    const std::size_t start = out_.size();
    switch (known.type) {
      case ProtoType::Message:
        SLUICE_TRY(message(*known.message, value, place, depth + 1));
        enclose(known.number, start, Zero::Stored);
        break;
      case ProtoType::Group:
        append_tag(out_, known.number, WireType::Group);
        SLUICE_TRY(message(*known.message, value, place, depth + 1));
        append_tag(out_, known.number, WireType::GroupEnd);
        break;
      case ProtoType::String:
        if (value.kind() != Kind::String) return place.refuse("a string is required");
        put_bytes(known.number, value.text(), zero);
        break;
      case ProtoType::Bytes:
        put_bytes(known.number, SLUICE_TRY(bytes_of(value, place)), zero);
        break;
      default:
        put_number(known.number, wire_of(known.type), SLUICE_TRY(stored_bits(known, value, place)),
                   zero);
    }
    return {};
  }

  Result<> map(const ProtoField& known, Node value, const DocumentPath& place, int depth) {
    if (value.kind() != Kind::Object) return place.refuse("an object is required");
    const std::vector<ProtoField>& parts = known.message->fields;
    for (const Node member : value.children()) {
      if (depth > max_nesting) return place.refuse("{}", describe(WireFlaw::Deep));
      const DocumentPath here = place.member(member.name().text());
      const std::size_t start = out_.size();
      if (auto key = single(parts.front(), member.name(), here, depth, Zero::Stored); !key) {
        key.error().message += " as the key";
        return key;
      }
      SLUICE_TRY(single(parts.back(), member, here, depth, Zero::Stored));
      enclose(known.number, start, Zero::Stored);
    }
    return {};
  }

  Result<> time(JsonForm form, Node value, const DocumentPath& place) {
    const bool moment = form == JsonForm::Timestamp;
    const auto parsed = moment ? parse_timestamp(value.text()) : parse_duration(value.text());
    if (!parsed) {
      return place.refuse("{} is required", moment ? R"(a time such as "2025-10-09T08:53:20Z")"
                                                   : R"(a duration such as "1.5s")");
    }
    put_number(1, WireType::Varint, static_cast<std::uint64_t>(parsed->seconds), Zero::Omitted);
    put_number(2, WireType::Varint, static_cast<std::uint64_t>(parsed->nanos), Zero::Omitted);
    return {};
  }

  Result<> any(Node value, const DocumentPath& place, int depth) {
    if (value.kind() != Kind::Object) return place.refuse("an object is required");
    if (value.children().empty()) return {};
    std::optional<Node> url;
    std::optional<Node> content;
    for (const Node member : value.children()) {
      if (member.name().text() == type_member) url = member;
      if (member.name().text() == "value") content = member;
    }
    if (!url || url->kind() != Kind::String) {
      return place.member(type_member).refuse("a type's URL is required");
    }
    put_bytes(1, url->text(), Zero::Omitted);

    const std::size_t start = out_.size();
    const ProtoMessage* type = plan_.type_at(url->text());
    if (type != nullptr && type->form == JsonForm::Object) {
      if (depth >= max_nesting) return place.refuse("{}", describe(WireFlaw::Deep));
      SLUICE_TRY(object(*type, value, place, depth + 1, true));
    } else if (!content || value.children().count() != 2) {
      return place.refuse(
          R"({} takes "value" and no other member)",
          type != nullptr ? type->name + ", in an Any," : "the schema lacks this type, so it");
    } else if (type != nullptr) {
      SLUICE_TRY(message(*type, *content, place.member("value"), depth + 1));
    } else {
      out_ += SLUICE_TRY(bytes_of(*content, place.member("value")));
    }
    enclose(2, start, Zero::Omitted);
    return {};
  }

  const ProtoPlan& plan_;
  std::string& out_;
  std::vector<schema::UnknownMember>* unknown_;
};

}  // namespace

Result<> encode_message(const ProtoPlan& plan, const ProtoMessage& type, Node value,
                        std::string& out) {
  return Encoder(plan, out).message(type, value, DocumentPath(), 0);
}

std::vector<schema::UnknownMember> unknown_members_in(const ProtoPlan& plan,
                                                      const ProtoMessage& type, Node value) {
  std::string out;
  std::vector<schema::UnknownMember> unknown;
  std::ignore = Encoder(plan, out, &unknown).message(type, value, DocumentPath(), 0);
  return unknown;
}

}  // namespace sluice::protobuf

#include "formats/protobuf/decoder.h"

#include <algorithm>
#include <bit>
#include <span>

#include "formats/protobuf/indexes.h"
#include "formats/protobuf/reader.h"
#include "formats/protobuf/well_known.h"

namespace sluice::protobuf {
namespace {

template <std::integral T>
void write_quoted(schema::Writer& out, T value) {
  out.raw('"');
  out.integer(value);
  out.raw('"');
}

class Decoder final : public schema::Decoder {
 public:
  Decoder(std::shared_ptr<const ProtoPlan> plan, const ProtoMessage* type,
          json::Projection projection)
      : plan_(std::move(plan)), type_(type), projection_(std::move(projection)) {}

  bool decode(Bytes bytes, schema::Writer& out, std::string& note) override {
    const ProtoMessage* type = type_ != nullptr ? type_ : read_indexes(*plan_, bytes);
    if (type == nullptr) [[unlikely]] {
      note = follow_indexes(*plan_, bytes).flaw();
      return false;
    }
    if (root_ == nullptr || root_->type != type) root_ = &views_.of(*type, projection_);
    out_ = &out;
    notes_ = {};
    members_.clear();
    reader_.start(bytes.size());
    if (!write_message(*root_, reader_.push(bytes), 0)) [[unlikely]] {
      reader_.explain_refusal(note);
      return false;
    }
    if (reader_.met_unknown()) reader_.explain_unknown(note);
    if (notes_ != Notes()) [[unlikely]]
      explain_notes(note);
    return true;
  }

 private:
  /// What the note on the current record has to say.
  struct Notes {
    bool operator==(const Notes&) const = default;

    bool repaired = false;
    bool incomplete = false;
    bool odd_time = false;
    bool foreign = false;
  };

  /// Where a map's member is in the text. It ends after its comma.
  struct Member {
    std::size_t start;
    std::size_t name_end;
    std::size_t end;
  };

  void explain_notes(std::string& note) const {
    const auto add = [&](bool applies, std::string_view text) {
      if (applies) note.append(note.empty() ? "" : "; ").append(text);
    };
    add(notes_.repaired, "a string is not valid UTF-8, and U+FFFD stands for some of its bytes");
    add(notes_.incomplete, "a required field is missing");
    add(notes_.odd_time, "a Timestamp or Duration is out of range, and shows its fields");
    add(notes_.foreign, "an Any holds a type that the schema lacks, and shows its bytes");
  }

  /// With `opened`, an object's brace and some members are already written.
  bool write_message(ProjectedMessage& view, EntryRun parts, int depth, bool opened = false) {
    EntryRun fields;
    if (!reader_.gather(view, parts, depth, fields)) return false;
    const bool fits = view.type->form == JsonForm::Object
                          ? write_object(view, fields, depth, opened)
                          : write_well_known(view, fields, depth);
    reader_.drop(fields);
    return fits;
  }

  bool write_object(ProjectedMessage& view, EntryRun fields, int depth, bool opened) {
    schema::Writer& out = *out_;
    if (!opened) out.raw('{');
    std::uint32_t index = 0;
    for (Slot& slot : view.slots) {
      const ProtoField& field = *slot.field;
      const EntryRun run = reader_.take(fields, index++);
      if (run.empty() && !field.always_shown) {
        notes_.incomplete |= field.required;
        continue;
      }
      out.raw(field.label);
      if (!write_field(*view.type, slot, run, depth)) return false;
      out.raw(',');
    }
    out.close('}');
    return true;
  }

  [[gnu::always_inline]] bool write_field(const ProtoMessage& type, Slot& slot, EntryRun run,
                                          int depth) {
    const ProtoField& field = *slot.field;
    if (field.repeated) {
      return field.map ? write_map(views_.inside(slot), run, depth + 1)
                       : write_array(type, slot, run, depth);
    }
    if (field.message != nullptr) return write_message(views_.inside(slot), run, depth + 1);
    if (run.empty()) {
      out_->raw(field.default_json);
    } else {
      write_scalar(field, reader_[run.last - 1].item);
    }
    return true;
  }

  /// `write_field` for the callers that are not worth a copy of it.
  bool write_slot(ProjectedMessage& view, std::uint32_t index, EntryRun run, int depth) {
    return write_field(*view.type, view.slots[index], run, depth);
  }

  void write_string(Bytes bytes) { notes_.repaired |= !out_->string(bytes); }

  void write_scalar(const ProtoField& field, const Item& item) {
    schema::Writer& out = *out_;
    const std::uint64_t bits = item.value;
    const auto low = static_cast<std::uint32_t>(bits);
    switch (field.type) {
      case ProtoType::String:
        return write_string(item.bytes());
      case ProtoType::Bytes:
        return out.base64(item.bytes());
      case ProtoType::Double:
        return out.real(std::bit_cast<double>(bits));
      case ProtoType::Float:
        return out.real(std::bit_cast<float>(low));
      case ProtoType::Bool:
        return out.raw(bits != 0 ? std::string_view("true") : std::string_view("false"));
      case ProtoType::Int64:
      case ProtoType::Sfixed64:
        return write_quoted(out, static_cast<std::int64_t>(bits));
      case ProtoType::Uint64:
      case ProtoType::Fixed64:
        return write_quoted(out, bits);
      case ProtoType::Sint64:
        return write_quoted(out, wire::unzigzag(bits));
      case ProtoType::Uint32:
      case ProtoType::Fixed32:
        return out.integer(low);
      case ProtoType::Sint32:
        return out.integer(wire::unzigzag(low));
      case ProtoType::Enum:
        if (const auto* symbol = field.enumeration->find(static_cast<std::int32_t>(low))) {
          return out.raw(symbol->json);
        }
        if (field.enumeration->is_null) return out.raw("null");
        [[fallthrough]];
      default:
        return out.integer(static_cast<std::int32_t>(low));
    }
  }

  bool write_array(const ProtoMessage& type, Slot& slot, EntryRun run, int depth) {
    const ProtoField& field = *slot.field;
    out_->raw('[');
    for (std::size_t i = run.first; i < run.last; ++i) {
      if (field.message != nullptr) {
        if (!write_message(views_.inside(slot), {i, i + 1}, depth + 1)) return false;
      } else if (const Item& item = reader_[i].item;
                 field.nests && item.wire() == WireType::Sized) {
        if (!write_packed(type, field, item.bytes())) return false;
        continue;
      } else {
        write_scalar(field, item);
      }
      out_->raw(',');
    }
    out_->close(']');
    return true;
  }

  bool write_packed(const ProtoMessage& type, const ProtoField& field, Bytes bytes) {
    return reader_.unpack(type, field, bytes, [&](std::uint64_t bits) {
      write_scalar(field, {.value = bits});
      out_->raw(',');
    });
  }

  bool write_map(ProjectedMessage& entry, EntryRun run, int depth) {
    schema::Writer& out = *out_;
    const ProtoType key_type = entry.slots.front().field->type;
    const std::string_view quote = key_type == ProtoType::String || is_long(key_type) ? "" : "\"";
    const std::size_t first_member = members_.size();
    out.raw('{');
    for (std::size_t i = run.first; i < run.last; ++i) {
      EntryRun fields;
      if (!reader_.gather(entry, {i, i + 1}, depth, fields)) return false;
      EntryRun rest = fields;
      const std::size_t start = out.size();
      out.raw(quote);
      write_slot(entry, 0, reader_.take(rest, 0), depth);
      out.raw(quote);
      const std::size_t name_end = out.size();
      out.raw(':');
      if (!write_slot(entry, 1, rest, depth)) return false;
      out.raw(',');
      members_.push_back({start, name_end, out.size()});
      reader_.drop(fields);
    }
    if (members_.size() - first_member > 1) drop_repeats(std::span(members_).subspan(first_member));
    members_.resize(first_member);
    out.close('}');
    return true;
  }

  /// Of the members just written, leaves the last of each name.
  void drop_repeats(std::span<Member> members) {
    const std::string_view text = out_->text();
    const std::size_t start = members.front().start;
    const auto name = [&](const Member& member) {
      return text.substr(member.start, member.name_end - member.start);
    };
    std::ranges::sort(members, [&](const Member& left, const Member& right) {
      const auto order = name(left) <=> name(right);
      return order != 0 ? order < 0 : left.start > right.start;
    });
    const std::size_t repeats = std::ranges::unique(members, {}, name).size();
    if (repeats == 0) return;
    members = members.first(members.size() - repeats);
    std::ranges::sort(members, {}, &Member::start);
    spare_.clear();
    for (const Member& member : members) {
      spare_ += text.substr(member.start, member.end - member.start);
    }
    out_->truncate(start);
    out_->raw(spare_);
  }

  bool write_well_known(ProjectedMessage& view, EntryRun fields, int depth) {
    switch (view.type->form) {
      case JsonForm::Any:
        return write_any(fields, depth);
      case JsonForm::Timestamp:
      case JsonForm::Duration:
        return write_time(view, fields, depth);
      case JsonForm::FieldMask:
        spare_.clear();
        for (std::size_t i = fields.first; i < fields.last; ++i) {
          if (!spare_.empty() && reader_[i].item.value > 0) spare_ += ',';
          append_camel_case(spare_, reader_[i].item.bytes());
        }
        write_string(spare_);
        return true;
      case JsonForm::Value:
        if (!fields.empty()) return write_slot(view, reader_[fields.first].slot, fields, depth);
        out_->raw("null");
        return true;
      default:
        return write_slot(view, 0, fields, depth);
    }
  }

  bool write_time(ProjectedMessage& view, EntryRun fields, int depth) {
    if (protobuf::write_time(*out_, view.type->form, reader_.time_in(fields))) return true;
    notes_.odd_time = true;
    return write_object(view, fields, depth, false);
  }

  bool write_any(EntryRun fields, int depth) {
    schema::Writer& out = *out_;
    const Bytes url = reader_.take_last(fields, 0).bytes();
    const Bytes content = reader_.take_last(fields, 1).bytes();
    if (url.empty() && content.empty()) {
      out.raw("{}");
      return true;
    }
    out.raw(R"({"@type":)");
    write_string(url);
    out.raw(',');
    const ProtoMessage* type = plan_->type_at(url);
    const bool merges = type != nullptr && type->form == JsonForm::Object;
    if (!merges) out.raw(R"("value":)");
    if (type == nullptr) {
      notes_.foreign = true;
      out.base64(content);
    } else if (!write_message(views_.of(*type, json::Projection::whole()), reader_.push(content),
                              depth + 1, merges)) {
      return false;
    }
    if (!merges) out.raw('}');
    return true;
  }

  std::shared_ptr<const ProtoPlan> plan_;
  const ProtoMessage* type_;
  json::Projection projection_;
  ProjectedMessages views_;
  /// The view of the last record's type.
  ProjectedMessage* root_ = nullptr;
  MessageReader reader_;
  schema::Writer* out_ = nullptr;
  Notes notes_;
  /// The members of every map that is open.
  std::vector<Member> members_;
  std::string spare_;
};

}  // namespace

std::unique_ptr<schema::Decoder> make_decoder(std::shared_ptr<const ProtoPlan> plan,
                                              const ProtoMessage* type,
                                              const json::Projection& projection) {
  return std::make_unique<Decoder>(std::move(plan), type, projection);
}

}  // namespace sluice::protobuf

#include "formats/protobuf/concealer.h"

#include <bit>

#include "base/text/utf8.h"
#include "formats/protobuf/map_key.h"
#include "formats/protobuf/output.h"
#include "formats/protobuf/reader.h"
#include "formats/protobuf/well_known.h"

namespace sluice::protobuf {
namespace {

using schema::Guide;
using Next = Guide::Next;
using Step = Guide::Step;

constexpr Next clear;

/// Whether a hidden value may be left out.
enum class Blank { Absent, Zero };

/// The field in which a message that JSON can show as a plain string stores that, or null.
const ProtoField* text_field(const ProtoMessage& type) {
  if (type.form == JsonForm::Value) return &type.fields[2];
  const bool wraps = type.form == JsonForm::Bare && type.fields.front().type == ProtoType::String;
  return wraps ? &type.fields.front() : nullptr;
}

/// In each `write_` function, `at` is the guide's place for what it writes, and false means unfit.
/// What is dropped is first written as if it were clear, since damage in it makes the record unfit.
class Concealer final : public schema::Concealer {
 public:
  Concealer(std::shared_ptr<const ProtoPlan> plan, const ProtoMessage* type)
      : plan_(std::move(plan)), type_(type) {}

  Outcome conceal(Bytes bytes, Guide& guide, std::string& out) override {
    Bytes message = bytes;
    const ProtoMessage* type = type_ != nullptr ? type_ : read_indexes(*plan_, message);
    if (type == nullptr) return Outcome::Unfit;
    const std::size_t start = out.size();
    guide_ = &guide;
    out_ = &out;
    limit_ = start + max_text_size(bytes.size());
    hid_ = false;
    keys_.clear();
    reader_.start(message.size());
    out += bytes.substr(0, bytes.size() - message.size());
    const bool fits =
        write_message(view_of(*type), reader_.push(message), {Step::Inside, Guide::root}, 0);
    if (fits && reader_.met_unknown()) return Outcome::Stripped;
    // Equal bytes are not enough: a hidden value may be the same as what stands for it.
    if (fits && (hid_ || Bytes(out).substr(start) != bytes)) return Outcome::Changed;
    out.resize(start);
    return fits ? Outcome::Unchanged : Outcome::Unfit;
  }

 private:
  ProjectedMessage& view_of(const ProtoMessage& type) {
    return views_.of(type, json::Projection::whole());
  }

  Next member(Next at, std::string_view name) {
    return at.step == Step::Inside ? guide_->into_member(at.place, name) : clear;
  }

  Next element(Next at, std::int64_t index) {
    return at.step == Step::Inside ? guide_->into_element(at.place, index) : clear;
  }

  /// Tells the guide of a hidden field that cannot take a string.
  void hide(Next at) {
    hid_ = true;
    guide_->conceal(at.place, std::nullopt);
  }

  [[nodiscard]] bool is_removed(Next item) const {
    return item.step == Step::Hidden && guide_->removes(item.place);
  }

  /// Whether the item that was just written is removed because the guide hid it as a scalar.
  [[nodiscard]] bool is_removed_scalar(Next item) const {
    return hid_scalar_ && item.step == Step::Inside && guide_->removes(item.place);
  }

  /// Takes back a hidden item that was written from `start` on.
  void leave_out(Next item, std::size_t start) {
    out_->resize(start);
    hide(item);
  }

  /// Writes the guide's string for a hidden field. False when the guide wants a blank instead.
  bool write_stand_in(const ProtoField& field, NullableBytes content, Next at) {
    hid_ = true;
    if (content) content = text::as_utf8(*content, scratch_);
    const auto stand_in = guide_->conceal(at.place, content);
    if (stand_in) append_text(*out_, field, *stand_in);
    return stand_in.has_value();
  }

  bool write_message(ProjectedMessage& view, EntryRun parts, Next at, int depth,
                     Blank blank = Blank::Zero) {
    EntryRun fields;
    if (depth > max_nesting || !reader_.gather(view, parts, depth, fields)) return false;
    // No path can be followed in a document that is a single string or number.
    if (depth == 0 && !is_container(view, fields)) return false;
    Guide::Scalar scalar;
    // A wrapper leaves the question to the field that it wraps.
    const bool wraps_scalar = view.type->form == JsonForm::Bare && !is_container(view, fields);
    if (at.step == Step::Inside && !wraps_scalar && !is_container(view, fields)) {
      scalar = guide_->into_scalar(
          at.place, text_field(*view.type) != nullptr ? text_of(view, fields) : std::nullopt);
      at.step = scalar.is_hidden ? Step::Hidden : Step::Clear;
    }
    bool fits = true;
    if (scalar.text) {
      write_masked_text(*text_field(*view.type), *scalar.text);
    } else {
      fits = at.step == Step::Hidden ? hide_message(view, fields, at, depth, blank)
                                     : write_fields(view, fields, at, depth);
    }
    reader_.drop(fields);
    if (!wraps_scalar) hid_scalar_ = scalar.is_hidden;
    return fits;
  }

  void write_masked_text(const ProtoField& field, Bytes text) {
    hid_ = true;
    append_text(*out_, field, text);
  }

  /// Whether JSON shows the message as an object or an array.
  bool is_container(const ProjectedMessage& view, EntryRun fields) {
    switch (view.type->form) {
      case JsonForm::Timestamp:
      case JsonForm::Duration:
        spelling_.truncate();
        return !write_time(spelling_, view.type->form, reader_.time_in(fields));
      case JsonForm::FieldMask:
        return false;
      case JsonForm::Bare:
        return view.type->fields.front().repeated;
      case JsonForm::Value:
        return !fields.empty() && view.slots[reader_[fields.first].slot].field->message != nullptr;
      default:
        return true;
    }
  }

  bool hide_message(ProjectedMessage& view, EntryRun fields, Next at, int depth, Blank blank) {
    const std::size_t start = out_->size();
    if (!write_fields(view, fields, clear, depth)) return false;
    out_->resize(start);
    if (const ProtoField* field = text_field(*view.type); field == nullptr) {
      hide(at);
    } else if (write_stand_in(*field, text_of(view, fields), at)) {
      return true;
    }
    return blank == Blank::Absent || append_least(*out_, *view.type, depth, limit_);
  }

  /// The text in a message with a `text_field`. Nothing for a `Value` that is no string or number.
  NullableBytes text_of(const ProjectedMessage& view, EntryRun fields) {
    if (fields.empty()) return view.type->form == JsonForm::Value ? NullableBytes() : Bytes("");
    const MessageReader::Entry& last = reader_[fields.last - 1];
    const ProtoType type = view.slots[last.slot].field->type;
    if (type == ProtoType::String) return last.item.bytes();
    if (type != ProtoType::Double) return std::nullopt;
    spelling_.truncate();
    spelling_.real(std::bit_cast<double>(last.item.value));
    return spelling_.text();
  }

  bool write_fields(ProjectedMessage& view, EntryRun fields, Next at, int depth) {
    const JsonForm form = view.type->form;
    if (form == JsonForm::Any) return write_any(*view.type, fields, at, depth);
    const bool named = form != JsonForm::Bare && form != JsonForm::Value;
    std::uint32_t index = 0;
    for (Slot& slot : view.slots) {
      const ProtoField& field = *slot.field;
      const EntryRun run = reader_.take(fields, index++);
      // Whether a field that is always shown is stored tells of its content, so it is hidden alike.
      const bool shown = !run.empty() || field.always_shown;
      if (run.empty() && (at.step == Step::Clear || !(shown || field.required))) continue;
      const Next inner = named ? member(at, field.name) : at;
      if (shown ? !write_field(*view.type, slot, run, inner, depth)
                : inner.step == Step::Hidden && !append_zero(*out_, field, depth, limit_)) {
        return false;
      }
    }
    return true;
  }

  bool write_field(const ProtoMessage& type, Slot& slot, EntryRun run, Next at, int depth) {
    const ProtoField& field = *slot.field;
    if (!field.repeated) {
      return write_value(slot, run, at, depth, field.required ? Blank::Zero : Blank::Absent);
    }
    const std::size_t start = out_->size();
    const bool fits = field.map ? write_map(slot, run, at, depth + 1)
                      : field.nests && field.message == nullptr
                          ? write_numbers(type, field, run, at)
                          : write_list(slot, run, at, depth);
    if (at.step == Step::Hidden) leave_out(at, start);
    return fits;
  }

  /// Puts a message's stored bytes in place of what was written of it from `start` on.
  void copy_stored(EntryRun parts, std::size_t start) {
    out_->resize(start);
    for (std::size_t i = parts.first; i < parts.last; ++i) *out_ += reader_[i].item.bytes();
  }

  /// Writes a single field, an element, or a map's key or value.
  bool write_value(Slot& slot, EntryRun run, Next at, int depth, Blank blank) {
    const ProtoField& field = *slot.field;
    bool hidden = at.step == Step::Hidden;
    hid_scalar_ = false;
    if (field.message != nullptr) {
      Enclosure enclosure(*out_, field);
      const std::size_t start = out_->size();
      const bool met_unknown = reader_.met_unknown();
      if (!write_message(views_.inside(slot), run, at, depth + 1, blank)) return false;
      if (at.step != Step::Inside && !met_unknown && reader_.met_unknown()) {
        // Unknown fields go with a hidden message, and stay in one that no path enters.
        reader_.forget_unknown();
        if (!hidden) copy_stored(run, start);
      }
      (hidden && blank == Blank::Absent) ? enclosure.close_unless_empty() : enclosure.close();
      return true;
    }
    if (at.step == Step::Inside) {
      const bool is_text = field.type == ProtoType::String || field.type == ProtoType::Bytes;
      const Guide::Scalar scalar = guide_->into_scalar(
          at.place, is_text && !run.empty() ? reader_[run.last - 1].item.bytes() : NullableBytes());
      if (scalar.text) {
        write_masked_text(field, *scalar.text);
        return true;
      }
      hidden = hid_scalar_ = scalar.is_hidden;
    }
    if (!hidden) {
      if (!run.empty()) append_scalar(*out_, field, reader_[run.last - 1].item);
      return true;
    }
    if (field.type == ProtoType::String) {
      const Bytes text = run.empty() ? field.default_text : reader_[run.last - 1].item.bytes();
      if (write_stand_in(field, text, at)) return true;
    } else {
      hide(at);
    }
    return blank == Blank::Absent || append_zero(*out_, field, depth, limit_);
  }

  bool write_list(Slot& slot, EntryRun run, Next at, int depth) {
    std::int64_t index = 0;
    for (std::size_t i = run.first; i < run.last; ++i) {
      const Next inner = element(at, index++);
      const bool removed = is_removed(inner);
      const std::size_t start = out_->size();
      if (!write_value(slot, {i, i + 1}, removed ? clear : inner, depth, Blank::Zero)) return false;
      if (removed || is_removed_scalar(inner)) leave_out(inner, start);
    }
    return true;
  }

  bool write_numbers(const ProtoMessage& type, const ProtoField& field, EntryRun run, Next at) {
    const WireType wire = wire_of(field.type);
    std::optional<Enclosure> pack;
    if (field.packed) pack.emplace(*out_, field);
    std::int64_t index = 0;
    const auto write = [&](std::uint64_t bits) {
      Next inner = element(at, index++);
      if (inner.step == Step::Inside && guide_->into_scalar(inner.place, std::nullopt).is_hidden)
        inner.step = Step::Hidden;
      if (inner.step == Step::Hidden) {
        hide(inner);
        if (is_removed(inner)) return;
        bits = zero_bits(field);
      }
      if (!pack) append_tag(*out_, field.number, wire);
      append_bits(*out_, wire, bits);
    };
    for (std::size_t i = run.first; i < run.last; ++i) {
      if (const Item& item = reader_[i].item; item.wire() != WireType::Sized) {
        write(item.value);
      } else if (!reader_.unpack(type, field, item.bytes(), write)) {
        return false;
      }
    }
    if (pack) pack->close_unless_empty();
    return true;
  }

  bool write_map(Slot& slot, EntryRun run, Next at, int depth) {
    ProjectedMessage& entry = views_.inside(slot);
    const ProtoField& key_field = *entry.slots.front().field;
    const std::size_t first_key = keys_.size();
    for (std::size_t i = run.first; i < run.last; ++i) {
      keys_.emplace_back(key_field, reader_[i].item.bytes(), i);
    }
    mark_displaced(std::span(keys_).subspan(first_key));
    for (std::size_t i = run.first; i < run.last; ++i) {
      const MapKey key = keys_[first_key + (i - run.first)];
      const bool asks = at.step == Step::Inside && !key.displaced;
      const Next inner = asks ? member(at, key.name(key_field.type, scratch_)) : clear;
      const bool removed = is_removed(inner);
      EntryRun fields;
      if (!reader_.gather(entry, {i, i + 1}, depth, fields)) return false;
      const std::size_t start = out_->size();
      Enclosure enclosure(*out_, *slot.field);
      EntryRun rest = fields;
      write_value(entry.slots.front(), reader_.take(rest, 0), clear, depth, Blank::Zero);
      if (!write_value(entry.slots.back(), rest, removed ? clear : inner, depth, Blank::Zero))
        return false;
      key.displaced ? out_->resize(start) : enclosure.close();
      if (removed || is_removed_scalar(inner)) leave_out(inner, start);
      reader_.drop(fields);
    }
    keys_.erase(keys_.end() - static_cast<std::ptrdiff_t>(run.last - run.first), keys_.end());
    return true;
  }

  bool write_any(const ProtoMessage& any, EntryRun fields, Next at, int depth) {
    const Bytes url = reader_.take_last(fields, 0).bytes();
    const Bytes content = reader_.take_last(fields, 1).bytes();
    if (url.empty() && content.empty()) return true;
    const ProtoMessage* type = plan_->type_at(url);
    const Next at_url = member(at, "@type");
    const Next inner = type != nullptr && type->form == JsonForm::Object ? at : member(at, "value");
    const std::size_t start = out_->size();
    if (!url.empty()) append_text(*out_, any.fields.front(), url);
    Enclosure enclosure(*out_, any.fields.back());
    if (type != nullptr) {
      if (!write_message(view_of(*type), reader_.push(content), inner, depth + 1)) return false;
    } else if (at.step == Step::Clear) {
      *out_ += content;
    } else {
      // A reader who has the type would find in it whatever the path is after.
      hid_ = true;
      if (inner.step == Step::Hidden) hide(inner);
    }
    enclosure.close_unless_empty();
    if (at_url.step == Step::Hidden) {
      // The content cannot be read without its type, and its layout would tell the type.
      out_->resize(start);
      hide(at_url);
    }
    return true;
  }

  std::shared_ptr<const ProtoPlan> plan_;
  const ProtoMessage* type_;
  ProjectedMessages views_;
  MessageReader reader_;
  Guide* guide_ = nullptr;
  std::string* out_ = nullptr;
  /// How far zero values may make `out_` grow.
  std::size_t limit_ = 0;
  bool hid_ = false;
  /// Whether the last value written was a scalar that the guide hid at an `Inside` place.
  bool hid_scalar_ = false;
  /// The keys of every map that is being written, outermost first.
  std::vector<MapKey> keys_;
  schema::Writer spelling_;
  std::string scratch_;
};

}  // namespace

std::unique_ptr<schema::Concealer> make_concealer(std::shared_ptr<const ProtoPlan> plan,
                                                  const ProtoMessage* type) {
  return std::make_unique<Concealer>(std::move(plan), type);
}

}  // namespace sluice::protobuf

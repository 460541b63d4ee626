#include "formats/avro/concealer.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "base/text/utf8.h"
#include "formats/avro/binary.h"
#include "formats/avro/blanks.h"
#include "formats/avro/decoder.h"
#include "formats/avro/schema.h"

namespace sluice::avro {
namespace {

using schema::Guide;

bool is_plain_string(const AvroType* type) {
  return type->kind == AvroKind::String && type->logical == Logical::None;
}

/// Whether `type` shows as an object or array. Every logical type shows as a string or a number.
bool is_container(const AvroType* type) {
  return type->kind == AvroKind::Record || type->kind == AvroKind::Array ||
         type->kind == AvroKind::Map;
}

/// A type at one of the guide's places, with what has been learnt about it.
struct Spot {
  const AvroType* type = nullptr;
  const Routine* routine = nullptr;
  Guide::Next next;
  /// For a hidden union: the branch that is a plain string, if there is one.
  std::optional<std::size_t> text_branch;
  /// For a record or union, once it is entered: its fields or branches.
  std::vector<Spot*> parts;
  /// For a record: how many fields there are up to the last that is not `Clear`.
  std::size_t fields_to_walk = 0;
  /// For an array or map: the spot of the last item, which the next item most often shares.
  Spot* item = nullptr;
};

/// The bytes are checked first, so the walk reads them on trust, and its time and depth are within
/// the decoder's limits. Clear bytes are copied only when a change follows them.
class AvroConcealer final : public schema::Concealer {
 public:
  explicit AvroConcealer(const SchemaPtr& schema)
      : skipper_(make_skipper(schema)),
        blanks_(*schema),
        root_(&spot_for(*schema->root, {Guide::Step::Inside, Guide::root})) {}

  Outcome conceal(Bytes bytes, Guide& guide, std::string& out) override {
    if (bytes.empty()) bytes = "";
    at_ = copied_ = std::to_address(bytes.begin());
    end_ = skipper_->check(bytes);
    if (end_ == nullptr || !is_container(type_at(root_->type))) return Outcome::Unfit;
    guide_ = &guide;
    out_ = &out;
    budget_ = allowance(bytes.size());
    const bool has_rest = end_ != std::to_address(bytes.end());
    changed_ = has_rest;

    const std::size_t start = out.size();
    const bool written = walk_root();
    if (!written || !changed_) {
      out.resize(start);
      return written ? Outcome::Unchanged : Outcome::Unfit;
    }
    out.append(copied_, end_ - copied_);
    return has_rest ? Outcome::Stripped : Outcome::Changed;
  }

 private:
  Spot& spot_for(const AvroType& type, Guide::Next next) {
    const auto [found, is_new] = spots_.try_emplace({&type, next.step, next.place});
    Spot& spot = found->second;
    if (!is_new) return spot;
    spot = {.type = &type, .routine = &skipper_->routine_for(type), .next = next};
    if (type.kind == AvroKind::Union) {
      const auto text = std::ranges::find_if(type.inner, is_plain_string);
      if (text != type.inner.end()) spot.text_branch = text - type.inner.begin();
    }
    return spot;
  }

  std::span<Spot* const> parts_of(Spot& spot) {
    if (spot.parts.empty()) [[unlikely]] {
      for (const AvroType* const branch : spot.type->inner) {
        spot.parts.push_back(&spot_for(*branch, spot.next));
      }
      for (const AvroField& field : spot.type->fields) {
        const Guide::Next next = guide_->into_member(spot.next.place, field.name);
        spot.parts.push_back(&spot_for(*field.type, next));
        if (next.step != Guide::Step::Clear) spot.fields_to_walk = spot.parts.size();
      }
    }
    return spot.parts;
  }

  Spot& item_of(Spot& spot, Guide::Next next) {
    const Spot* const last = spot.item;
    if (last == nullptr || last->next.step != next.step || last->next.place != next.place) {
      spot.item = &spot_for(*spot.type->inner.front(), next);
    }
    return *spot.item;
  }

  std::int64_t take_long() {
    std::int64_t value = 0;
    read_long(at_, end_, value);
    return value;
  }

  /// Reads a string as the decoder would show it. The view lasts until the next call.
  std::string_view take_text() {
    Bytes bytes;
    read_bytes(at_, end_, bytes);
    return text::as_utf8(bytes, scratch_);
  }

  /// The type of the value that comes next: for a union, its branch.
  const AvroType* type_at(const AvroType* type) {
    if (type->kind != AvroKind::Union) return type;
    const char* const start = at_;
    const AvroType* const branch = type->inner[take_long()];
    at_ = start;
    return branch;
  }

  void copy_so_far() { out_->append(copied_, at_ - copied_); }

  /// `levels` is the nesting to spare. False when a blank is beyond the limits.
  bool walk(Spot& spot, std::size_t levels) {
    if (spot.next.step == Guide::Step::Hidden) return hide(spot, levels);
    if (spot.next.step == Guide::Step::Inside) {
      const AvroKind kind = spot.type->kind;
      if (!is_container(type_at(spot.type))) return finish_scalar(spot, ask_scalar(spot), levels);
      if (kind == AvroKind::Record) return walk_all(parts_of(spot), levels - 1);
      if (kind == AvroKind::Union) return walk(*parts_of(spot)[take_long()], levels);
      return walk_items(spot, levels - 1);
    }
    at_ = skipper_->skip(*spot.routine, at_);
    return true;
  }

  /// Asks the guide about the scalar that comes next, and writes the new text if it gives one.
  Guide::Scalar ask_scalar(const Spot& spot) {
    const AvroType* const type = type_at(spot.type);
    if (type->kind == AvroKind::Null) return {};
    const bool is_text = type->kind == AvroKind::String || type->kind == AvroKind::Bytes;
    if (!is_text || type->logical != Logical::None)
      return guide_->into_scalar(spot.next.place, std::nullopt);

    const char* const start = at_;
    if (spot.type->kind == AvroKind::Union) take_long();
    const char* const size = at_;
    Bytes content;
    read_bytes(at_, end_, content);
    const Guide::Scalar scalar = guide_->into_scalar(spot.next.place, content);
    if (!scalar.text) {
      at_ = start;
      return scalar;
    }
    out_->append(copied_, size - copied_);
    append_bytes(*out_, *scalar.text);
    copied_ = at_;
    changed_ = true;
    return scalar;
  }

  bool finish_scalar(const Spot& spot, const Guide::Scalar& scalar, std::size_t levels) {
    if (scalar.is_hidden) return hide(spot, levels);
    if (!scalar.text) at_ = skipper_->skip(*spot.routine, at_);
    return true;
  }

  /// The value's end is known, so the clear fields that come last need no second pass.
  bool walk_root() {
    if (root_->type->kind != AvroKind::Record) return walk(*root_, json::max_depth);
    const auto fields = parts_of(*root_);
    return walk_all(fields.first(root_->fields_to_walk), json::max_depth - 1);
  }

  bool walk_all(std::span<Spot* const> fields, std::size_t levels) {
    return std::ranges::all_of(fields, [&](Spot* field) { return walk(*field, levels); });
  }

  /// The items become one block with no size, as a writer may cut blocks by their hidden lengths.
  bool walk_items(Spot& spot, std::size_t levels) {
    copy_so_far();
    const std::size_t head = out_->size();
    *out_ += '\0';
    const Guide::Place place = spot.next.place;
    std::int64_t index = 0;
    std::int64_t total = 0;
    while (const std::int64_t count = take_block_head()) {
      for (const std::int64_t after = index + count; index < after; ++index) {
        const char* const start = at_;
        const Guide::Next next = spot.type->kind == AvroKind::Map
                                     ? guide_->into_member(place, take_text())
                                     : guide_->into_element(place, index);
        Spot& item = item_of(spot, next);
        const bool asks = next.step == Guide::Step::Inside && !is_container(type_at(item.type));
        const Guide::Scalar scalar = asks ? ask_scalar(item) : Guide::Scalar();
        if ((next.step == Guide::Step::Hidden || scalar.is_hidden) && guide_->removes(next.place)) {
          leave_out(item, start);
          continue;
        }
        if (!(asks ? finish_scalar(item, scalar, levels) : walk(item, levels))) return false;
        ++total;
      }
      copy_so_far();
    }
    if (total == 0) return true;
    scratch_.clear();
    append_long(scratch_, total);
    out_->replace(head, 1, scratch_);
    *out_ += '\0';
    return true;
  }

  /// `start` is where the item's key begins, if it has one.
  void leave_out(const Spot& item, const char* start) {
    out_->append(copied_, start - copied_);
    changed_ = true;
    at_ = copied_ = skipper_->skip(*item.routine, at_);
    guide_->conceal(item.next.place, std::nullopt);
  }

  /// Reads the number of items in the next block, and leaves the block's head out of the copy.
  std::int64_t take_block_head() {
    const std::int64_t count = take_long();
    if (count < 0) take_long();
    copied_ = at_;
    return std::abs(count);
  }

  bool hide(const Spot& spot, std::size_t levels) {
    copy_so_far();
    changed_ = true;
    const AvroType& type = *spot.type;
    std::optional<std::string_view> text;
    if (is_plain_string(type_at(&type))) {
      if (type.kind == AvroKind::Union) take_long();
      text = take_text();
    } else {
      at_ = skipper_->skip(*spot.routine, at_);
    }
    copied_ = at_;

    // Only the schema and the guide choose the new branch, so it tells nothing of the stored one.
    const auto stand_in = guide_->conceal(spot.next.place, text);
    if (!stand_in || !(spot.text_branch || is_plain_string(&type))) {
      return blanks_.append(type, levels, budget_, *out_);
    }
    if (spot.text_branch) append_size(*out_, *spot.text_branch);
    append_bytes(*out_, *stand_in);
    return true;
  }

  std::unique_ptr<Skipper> skipper_;
  Blanks blanks_;
  std::map<std::tuple<const AvroType*, Guide::Step, Guide::Place>, Spot> spots_;
  Spot* root_;
  std::string scratch_;

  // The current call.
  Guide* guide_ = nullptr;
  std::string* out_ = nullptr;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
  /// Everything before this has been copied or left out.
  const char* copied_ = nullptr;
  std::uint64_t budget_ = 0;
  bool changed_ = false;
};

}  // namespace

std::unique_ptr<schema::Concealer> make_concealer(const SchemaPtr& schema) {
  return std::make_unique<AvroConcealer>(schema);
}

}  // namespace sluice::avro

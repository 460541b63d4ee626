#include "formats/protobuf/reader.h"

#include <algorithm>
#include <span>

#include "formats/protobuf/indexes.h"

namespace sluice::protobuf {
namespace {

/// Passes the fields that `skips` knows, and stops at any other, and at anything unusual.
[[gnu::always_inline]] inline const char* skip_plain(const Skips& skips, const char* at,
                                                     const char* end) {
  while (end - at >= 2) {
    const Skip skip = skips[static_cast<std::uint8_t>(at[0])];
    std::ptrdiff_t size = 2;
    if (skip == Skip::Sized) {
      if ((at[1] & 0x80) != 0) break;
      size += static_cast<std::uint8_t>(at[1]);
    } else if (skip == Skip::Varint) {
      const std::ptrdiff_t most = std::min<std::ptrdiff_t>(end - at, wire::max_varint_size);
      for (; (at[size - 1] & 0x80) != 0; ++size) {
        if (size == most) return at;
      }
    } else if (skip == Skip::No) {
      break;
    } else {
      size = 1 + static_cast<std::ptrdiff_t>(skip);
    }
    if (size > end - at) break;
    at += size;
  }
  return at;
}

const json::Projection no_members;

/// What to keep of `field`, or null.
const json::Projection* kept_of(const ProtoField& field, const json::Projection& keeps) {
  const json::Projection* kept = keeps.member(field.name);
  if (kept != nullptr) return field.repeated ? &json::Projection::whole() : kept;
  // Whether an `Any` fits depends on the URL that is left after merging, which only writing knows.
  return field.message != nullptr && field.message->holds_any ? &no_members : nullptr;
}

}  // namespace

const ProtoMessage* read_indexes(const ProtoPlan& plan, Bytes& bytes) {
  if (bytes.starts_with('\0')) [[likely]] {
    bytes.remove_prefix(1);
    return plan.top.front();
  }
  const Reached reached = follow_indexes(plan, bytes);
  if (reached.rival != nullptr) return nullptr;
  if (reached.type != nullptr) bytes = reached.message;
  return reached.type;
}

template <bool Gathers>
bool MessageReader::scan(const ProtoMessage& type, const ProjectedMessage* view, Bytes bytes,
                         int depth) {
  if (depth > max_nesting) [[unlikely]]
    return refuse(WireFlaw::Deep, type);
  room_ -= static_cast<std::int64_t>(type.weight);
  if (room_ < 0) [[unlikely]]
    return refuse(WireFlaw::Large, type);

  const char* at = std::to_address(bytes.begin());
  const char* const end = std::to_address(bytes.end());
  const Skips& skips = Gathers ? view->skips : type.skips;
  while ((at = skip_plain(skips, at, end)) != end) {
    Item item;
    if (const WireFlaw flaw = read_item(at, end, item); flaw != WireFlaw::None) [[unlikely]]
      return refuse(flaw, type);
    const ProtoField* const field = type.field_of(item.tag);
    if (field == nullptr) [[unlikely]] {
      meet_unknown(type, item.number());
      continue;
    }
    if constexpr (Gathers) {
      if (const std::uint32_t slot = view->slot_of[field->index];
          slot != ProjectedMessage::no_slot) {
        if (item.wire() != WireType::Varint || admits(type, *field, item.value)) push(item, slot);
        continue;
      }
    }
    if (!field->nests) continue;
    if (field->message != nullptr) {
      if (!scan<false>(*field->message, nullptr, item.bytes(), depth + 1)) return false;
    } else if (item.wire() == WireType::Sized && !check_packed(type, *field, item.bytes())) {
      return false;
    }
  }
  return true;
}

bool MessageReader::check_packed(const ProtoMessage& type, const ProtoField& field, Bytes bytes) {
  const WireType wire = wire_of(field.type);
  const char* const end = std::to_address(bytes.end());
  std::uint64_t bits = 0;
  for (const char* at = std::to_address(bytes.begin()); at != end;) {
    if (!read_number(wire, at, end, bits)) return refuse(WireFlaw::Cut, type);
  }
  return true;
}

bool MessageReader::gather(const ProjectedMessage& view, EntryRun parts, int depth,
                           EntryRun& fields) {
  const std::size_t first = size_;
  for (std::size_t part = parts.first; part < parts.last; ++part) {
    if (!scan<true>(*view.type, &view, entries_[part].item.bytes(), depth)) {
      return false;
    }
  }
  if (size_ - first > 1) {
    if (view.has_oneof && !settle_oneofs(view, first, depth)) return false;
    const std::span entries = std::span(entries_).subspan(first, size_ - first);
    if (!std::ranges::is_sorted(entries, {}, &Entry::slot)) [[unlikely]] {
      std::ranges::sort(entries, {},
                        [](const Entry& entry) { return std::pair(entry.slot, entry.item.start); });
    }
  }
  fields = {first, size_};
  return true;
}

bool MessageReader::settle_oneofs(const ProjectedMessage& view, std::size_t first, int depth) {
  choices_.assign(view.type->oneofs, {});
  const std::span entries = std::span(entries_).subspan(first, size_ - first);
  for (std::size_t i = entries.size(); i-- > 0;) {
    Entry& entry = entries[i];
    const ProtoField& field = *view.slots[entry.slot].field;
    if (field.oneof == no_oneof) continue;
    Choice& choice = choices_[field.oneof];
    if (choice.slot == ProjectedMessage::no_slot) choice.slot = entry.slot;
    choice.settled = choice.settled || choice.slot != entry.slot;
    if (!choice.settled) continue;
    entry.slot = ProjectedMessage::no_slot;
    if (field.message != nullptr &&
        !scan<false>(*field.message, nullptr, entry.item.bytes(), depth + 1)) {
      return false;
    }
  }
  size_ -= std::ranges::remove(entries, ProjectedMessage::no_slot, &Entry::slot).size();
  return true;
}

bool MessageReader::refuse(WireFlaw flaw, const ProtoMessage& type) {
  flaw_ = flaw;
  flawed_ = &type;
  return false;
}

void MessageReader::explain_refusal(std::string& note) const {
  note.append("not a valid ").append(flawed_->name).append(": ").append(describe(flaw_));
}

void MessageReader::explain_unknown(std::string& note) const {
  note.append("left out what the schema does not define, first at field ")
      .append(std::to_string(unknown_number_))
      .append(" of ")
      .append(unknown_in_->name);
}

ProjectedMessage& ProjectedMessages::of(const ProtoMessage& type, const json::Projection& keeps) {
  const bool divisible = type.form == JsonForm::Object && !type.is_entry && !keeps.is_whole();
  const json::Projection& projection = divisible ? keeps : json::Projection::whole();
  ProjectedMessage& view = views_[{&type, &projection}];
  if (view.type != nullptr) return view;

  // Any member of a oneof can displace the one that is wanted.
  std::vector<bool> contested(type.oneofs);
  for (const ProtoField& field : type.fields) {
    if (field.oneof != no_oneof && kept_of(field, projection) != nullptr) {
      contested[field.oneof] = view.has_oneof = true;
    }
  }
  view.type = &type;
  view.skips = type.skips;
  for (const ProtoField& field : type.fields) {
    const json::Projection* kept = kept_of(field, projection);
    if (kept == nullptr && field.oneof != no_oneof && contested[field.oneof]) kept = &no_members;
    view.slot_of.push_back(kept != nullptr ? static_cast<std::uint32_t>(view.slots.size())
                                           : ProjectedMessage::no_slot);
    if (kept == nullptr) continue;
    view.slots.push_back({&field, kept});
    const std::uint32_t tag = make_tag(field.number, wire_of(field.type));
    if (tag < view.skips.size()) view.skips[tag] = Skip::No;
  }
  return view;
}

}  // namespace sluice::protobuf

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/json/projection.h"
#include "formats/protobuf/plan.h"
#include "formats/protobuf/well_known.h"
#include "formats/protobuf/wire.h"

namespace sluice::protobuf {

struct ProjectedMessage;

/// A field that a projection keeps, and so the decoder writes.
struct Slot {
  const ProtoField* field;
  const json::Projection* keeps;
  /// The projection of the field's message, once `ProjectedMessages::inside` has been asked.
  ProjectedMessage* inner = nullptr;
};

/// A message type as a projection leaves it. Its other fields are only checked.
struct ProjectedMessage {
  static constexpr std::uint32_t no_slot = -1;

  const ProtoMessage* type = nullptr;
  /// By field number.
  std::vector<Slot> slots;
  /// For each of the type's fields, its index in `slots`, or `no_slot`.
  std::vector<std::uint32_t> slot_of;
  /// The type's `skips`, less the fields that have slots.
  Skips skips{};
  bool has_oneof = false;
};

/// Makes each `ProjectedMessage` when it is first needed, and owns it. For one thread. The types
/// and projections must outlive it.
class ProjectedMessages {
 public:
  ProjectedMessage& of(const ProtoMessage& type, const json::Projection& keeps);

  ProjectedMessage& inside(Slot& slot) {
    if (slot.inner == nullptr) [[unlikely]]
      slot.inner = &of(*slot.field->message, *slot.keeps);
    return *slot.inner;
  }

 private:
  std::map<std::pair<const ProtoMessage*, const json::Projection*>, ProjectedMessage> views_;
};

/// Reads the message indexes off the front of `bytes`. Null when they lead to no type.
const ProtoMessage* read_indexes(const ProtoPlan& plan, Bytes& bytes);

/// Consecutive entries of a `MessageReader`.
struct EntryRun {
  [[nodiscard]] bool empty() const { return first == last; }

  std::size_t first = 0;
  std::size_t last = 0;
};

/// Walks stored messages. It stacks up the fields that a `ProjectedMessage` keeps and checks the
/// others, which is all that decides whether bytes fit. For one thread.
class MessageReader {
 public:
  struct Entry {
    Item item;
    std::uint32_t slot;
  };

  /// Begins a record of `size` bytes, and forgets the last one.
  void start(std::size_t size) {
    size_ = 0;
    room_ = static_cast<std::int64_t>(max_text_size(size));
    unknown_in_ = nullptr;
  }

  /// Stacks a message's bytes, to be gathered.
  EntryRun push(Bytes bytes) {
    push({.start = bytes.data(), .value = bytes.size()}, 0);
    return {size_ - 1, size_};
  }

  /// Stacks the fields of the message that `parts` merge into, by slot and then in stored order,
  /// without those that a oneof displaced.
  bool gather(const ProjectedMessage& view, EntryRun parts, int depth, EntryRun& fields);

  /// Unstacks `run` and all above it.
  void drop(EntryRun run) { size_ = run.first; }

  /// The reference lasts until the next `gather` or `push`.
  [[nodiscard]] const Entry& operator[](std::size_t index) const { return entries_[index]; }

  /// Takes the entries of `slot` off the front of `fields`.
  EntryRun take(EntryRun& fields, std::uint32_t slot) const {
    const std::size_t first = fields.first;
    while (!fields.empty() && entries_[fields.first].slot == slot) ++fields.first;
    return {first, fields.first};
  }

  /// Takes the entries of a scalar field, and gives the last, which is the one that counts. It is
  /// zero or empty when there is none.
  Item take_last(EntryRun& fields, std::uint32_t slot) const {
    const EntryRun run = take(fields, slot);
    return run.empty() ? Item() : entries_[run.last - 1].item;
  }

  /// The time that the fields of a `Timestamp` or a `Duration` hold.
  [[nodiscard]] Time time_in(EntryRun fields) const {
    return {.seconds = static_cast<std::int64_t>(take_last(fields, 0).value),
            .nanos = static_cast<std::int32_t>(take_last(fields, 1).value)};
  }

  /// Calls `each` with the bits of every value in a packed item that is shown.
  bool unpack(const ProtoMessage& type, const ProtoField& field, Bytes bytes, const auto& each) {
    const WireType wire = wire_of(field.type);
    const char* const end = std::to_address(bytes.end());
    for (const char* at = std::to_address(bytes.begin()); at != end;) {
      std::uint64_t bits = 0;
      if (!read_number(wire, at, end, bits)) return refuse(WireFlaw::Cut, type);
      if (admits(type, field, bits)) each(bits);
    }
    return true;
  }

  /// Whether a value of `field` is shown. One that a closed enum lacks counts as unknown.
  bool admits(const ProtoMessage& type, const ProtoField& field, std::uint64_t bits) {
    const Enum* symbols = field.enumeration;
    if (symbols == nullptr || !symbols->closed ||
        symbols->find(static_cast<std::int32_t>(bits)) != nullptr) [[likely]]
      return true;
    meet_unknown(type, field.number);
    return false;
  }

  /// Notes why the record is refused, and returns false.
  [[gnu::cold]] bool refuse(WireFlaw flaw, const ProtoMessage& type);

  /// Appends why the record was refused.
  void explain_refusal(std::string& note) const;

  [[nodiscard]] bool met_unknown() const { return unknown_in_ != nullptr; }
  void forget_unknown() { unknown_in_ = nullptr; }
  void explain_unknown(std::string& note) const;

 private:
  /// Where a walk back through the entries is with one oneof.
  struct Choice {
    std::uint32_t slot = ProjectedMessage::no_slot;
    bool settled = false;
  };

  void push(const Item& item, std::uint32_t slot) {
    if (size_ == entries_.size()) [[unlikely]]
      entries_.resize((2 * size_) + 32);
    entries_[size_++] = {item, slot};
  }

  void meet_unknown(const ProtoMessage& type, std::uint32_t number) {
    if (unknown_in_ != nullptr) return;
    unknown_in_ = &type;
    unknown_number_ = number;
  }

  template <bool Gathers>
  bool scan(const ProtoMessage& type, const ProjectedMessage* view, Bytes bytes, int depth);
  bool check_packed(const ProtoMessage& type, const ProtoField& field, Bytes bytes);
  bool settle_oneofs(const ProjectedMessage& view, std::size_t first, int depth);

  /// The first `size_` are in use.
  std::vector<Entry> entries_;
  std::size_t size_ = 0;
  std::vector<Choice> choices_;
  /// What is left for the weights of messages, whether they are written or not.
  std::int64_t room_ = 0;
  WireFlaw flaw_ = WireFlaw::None;
  const ProtoMessage* flawed_ = nullptr;
  const ProtoMessage* unknown_in_ = nullptr;
  std::uint32_t unknown_number_ = 0;
};

}  // namespace sluice::protobuf

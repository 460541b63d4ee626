#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "base/json/projection.h"
#include "formats/protobuf/plan.h"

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

}  // namespace sluice::protobuf

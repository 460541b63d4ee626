#include "formats/protobuf/indexes.h"

#include "formats/protobuf/reader.h"
#include "sluice/format.h"

namespace sluice::protobuf {
namespace {

/// Takes a count or an index off the front of `bytes`.
bool take_index(Bytes& bytes, std::size_t& index) {
  const char* at = std::to_address(bytes.begin());
  const char* const end = std::to_address(bytes.end());
  std::uint64_t stored = 0;
  if (!wire::read_varint(at, end, stored) || wire::unzigzag(stored) < 0) return false;
  index = static_cast<std::size_t>(wire::unzigzag(stored));
  bytes = {at, end};
  return true;
}

/// Calls `each` with every type that the next `left` indexes can lead to from `type`, and with the
/// bytes after them.
void each_meant(const ProtoMessage& type, std::size_t left, Bytes bytes, const auto& each) {
  if (left == 0) return each(type, bytes);
  std::size_t index = 0;
  if (!take_index(bytes, index)) return;
  for (const auto& [inner, least, most] : type.nested) {
    if (least <= index && index <= most) each_meant(*inner, left - 1, bytes, each);
  }
}

bool fits_exactly(const ProtoMessage& type, Bytes message) {
  static const json::Projection nothing;
  ProjectedMessages views;
  MessageReader reader;
  reader.start(message.size());
  EntryRun fields;
  return reader.gather(views.of(type, nothing), reader.push(message), 0, fields) &&
         !reader.met_unknown();
}

}  // namespace

std::string Reached::flaw() const {
  if (rival == nullptr) return "the message indexes name no type of the schema";
  return formatted(
      "the message indexes can mean {} or {}, as serializers count the types after a map field "
      "differently",
      type->name, rival->name);
}

Reached follow_indexes(const ProtoPlan& plan, Bytes data) {
  std::size_t count = 0;
  std::size_t first = 0;
  if (!take_index(data, count)) return {};
  if (count == 0) return {.type = plan.top.front(), .message = data};
  if (!take_index(data, first) || first >= plan.top.size()) return {};

  const auto gather = [&](const auto& wanted) {
    Reached reached;
    each_meant(*plan.top[first], count - 1, data, [&](const ProtoMessage& type, Bytes message) {
      if (!wanted(type, message)) return;
      (reached.type == nullptr ? reached.type : reached.rival) = &type;
      reached.message = message;
    });
    return reached;
  };
  const Reached all = gather([](const ProtoMessage& /*type*/, Bytes /*message*/) { return true; });
  if (all.rival == nullptr) return all;
  const Reached fitting = gather(fits_exactly);
  return fitting.type != nullptr ? fitting : all;
}

}  // namespace sluice::protobuf

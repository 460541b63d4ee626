#include "formats/protobuf/view.h"

namespace sluice::protobuf {
namespace {

const json::Projection no_members;

/// What to keep of `field`, or null.
const json::Projection* kept_of(const ProtoField& field, const json::Projection& keeps) {
  const json::Projection* kept = keeps.member(field.name);
  if (kept != nullptr) return field.repeated ? &json::Projection::whole() : kept;
  // Whether an `Any` fits depends on the URL that is left after merging, which only writing knows.
  return field.message != nullptr && field.message->holds_any ? &no_members : nullptr;
}

}  // namespace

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

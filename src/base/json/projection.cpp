#include "base/json/projection.h"

#include <algorithm>

namespace sluice::json {

const Projection& Projection::whole() {
  static const Projection everything = [] {
    Projection projection;
    projection.keep({});
    return projection;
  }();
  return everything;
}

Projection Projection::of_values() {
  Projection projection = whole();
  projection.of_values_ = true;
  return projection;
}

void Projection::keep(std::span<const std::string> names) {
  Projection* at = this;
  for (const std::string& name : names) {
    if (at->whole_) return;
    const auto known = std::ranges::find(at->members_, name, &Projection::name_);
    at = known != at->members_.end() ? &*known : &at->members_.emplace_back();
    at->name_ = name;
  }
  at->whole_ = true;
  at->members_.clear();
}

const Projection* Projection::member(std::string_view name) const {
  if (whole_) return this;
  const auto kept = std::ranges::find(members_, name, &Projection::name_);
  return kept != members_.end() ? &*kept : nullptr;
}

}  // namespace sluice::json

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "engine/mask/field_walk.h"
#include "formats/schema/concealer.h"

namespace sluice::mask {

/// Leads a binary format's concealer to the fields that `FieldWalk` would find in its JSON.
class PathGuide final : public schema::Guide {
 public:
  /// `walk` has to outlive the guide.
  explicit PathGuide(FieldWalk& walk) : walk_(walk) {}

  Next into_member(Place from, std::string_view name) override;
  Next into_element(Place from, std::int64_t index) override;
  Scalar into_scalar(Place from, std::optional<std::string_view> text) override;
  [[nodiscard]] bool removes(Place hidden) const override;
  std::optional<std::string_view> conceal(Place hidden,
                                          std::optional<std::string_view> text) override;

  /// The rules that have hidden something since the last call.
  HitSet take_hits() { return std::exchange(hits_, 0); }

 private:
  /// A place is the number of a state.
  [[nodiscard]] FieldWalk::State& state_at(Place place) const {
    return walk_.paths().numbered(place);
  }
  [[nodiscard]] FieldWalk::Rules rules_at(Place hidden) const;

  FieldWalk& walk_;
  HitSet hits_ = 0;
};

}  // namespace sluice::mask

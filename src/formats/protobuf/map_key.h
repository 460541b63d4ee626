#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "formats/protobuf/plan.h"

namespace sluice::protobuf {

/// The key of a map's entry, as readers take it.
struct MapKey {
  /// Finds the key `field` in a stored `entry`. Damage in `entry` ends the search for its key.
  MapKey(const ProtoField& field, Bytes entry, std::size_t at);

  /// The member's name in JSON, which may be in `scratch`.
  [[nodiscard]] std::string_view name(ProtoType type, std::string& scratch) const;

  /// Where its entry is among the others.
  std::size_t position;
  Bytes text;
  /// A key that is no string, sign-extended if its type is signed.
  std::uint64_t number = 0;
  /// Whether a later entry has the same key.
  bool displaced = false;
};

/// Sets `displaced` in `keys`, which are in stored order.
void mark_displaced(std::span<MapKey> keys);

}  // namespace sluice::protobuf

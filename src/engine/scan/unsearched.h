#pragma once

#include <cstdint>
#include <string>

#include "engine/filter/format.h"
#include "formats/serde/serde.h"

namespace sluice::scan {

using filter::PayloadFormat;

/// The keys, or the values, of one topic and format that a search could not look into.
struct Unsearched {
  std::string topic;
  serde::Side side = serde::Side::Value;
  PayloadFormat format = PayloadFormat::Binary;
  std::uint64_t count = 0;

  /// "key" or "value".
  [[nodiscard]] std::string_view part() const { return side == serde::Side::Key ? "key" : "value"; }

  /// "3 values of orders could not be searched: likely compressed with gzip".
  [[nodiscard]] std::string warning() const;

  bool operator==(const Unsearched&) const = default;
};

}  // namespace sluice::scan

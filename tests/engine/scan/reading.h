#pragma once

#include <string>
#include <utility>
#include <vector>

#include "engine/scan/read.h"

namespace sluice::test {

/// A record's partition and offset.
using Place = std::pair<int, int>;
using Places = std::vector<Place>;

struct Reading {
  scan::Summary summary;
  /// The delivered records, in order.
  Places places;
};

/// Reads "t" with `request`. Each record renders to `padding` bytes more than it needs.
Reading read_places(scan::ReadRequest request, client::Source& source, std::size_t padding = 0);

/// `request`, to be continued through the text of `earlier`'s cursor.
scan::ReadRequest continued(scan::ReadRequest request, const Reading& earlier);

}  // namespace sluice::test

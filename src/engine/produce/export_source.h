#pragma once

#include <cstddef>
#include <memory>

#include "engine/produce/input.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::produce {

/// Reads a whole export, whose lines may be in any order, and serves it as a cluster would. It
/// holds about `memory` bytes of records at a time, and spools the rest. Lines that only repeat a
/// record are counted in a warning. The source has no groups, and cannot be followed.
Result<std::unique_ptr<client::Source>> open_export(Feed& feed, Warner& warner,
                                                    std::size_t memory = 16 * mib);

}  // namespace sluice::produce

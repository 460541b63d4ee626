#pragma once

#include <cstddef>
#include <string>

#include "base/core/bytes.h"
#include "sluice/result.h"

namespace sluice::wire {

/// Where the byte that names the format is, in a batch or a message of any format.
inline constexpr std::size_t magic_at = 16;

/// Rewrites the messages in formats 0 and 1 that `records` begins with as uncompressed batches in
/// format 2, after checking their CRCs. Format 0 has no timestamps, so those are -1.
///
/// It stops at a batch in format 2, at a message that is cut short, or once it has some megabytes,
/// so the caller goes on from the last offset that it gets. It also stops at a corrupt message,
/// which is an error only when it comes first. The result has capacity for `buffer_padding` more
/// bytes.
Result<std::string> upgrade_old_formats(Bytes records);

}  // namespace sluice::wire

#pragma once

#include "engine/produce/format_guard.h"
#include "kafka/client/settings.h"

namespace sluice::server {

/// Counts the formats of a topic's newest records, for the server's writes and the command line's.
/// It finds none when the broker refuses the read or is slow, as a writer need not be a reader.
/// `memory` is about the most that the read's buffers may hold.
produce::RecentFormats sample_recent(const client::ConnectionSettings& settings,
                                     const std::string& topic,
                                     const std::function<bool()>& cancelled,
                                     std::optional<std::size_t> memory = {});

}  // namespace sluice::server

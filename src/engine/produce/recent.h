#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "formats/serde/serde.h"
#include "kafka/client/settings.h"
#include "kafka/protocol/records.h"

namespace sluice::produce {

/// The formats of some keys, or of some values. Nulls are not counted.
struct FormatCensus {
  std::size_t all = 0;
  /// In the Schema Registry's framing, and the schema ids that those name.
  std::size_t framed = 0;
  std::set<std::int32_t> ids;
  /// JSON objects and arrays.
  std::size_t json = 0;
};

/// The formats of a topic's newest records, and nothing else of them.
struct RecentFormats {
  FormatCensus keys;
  FormatCensus values;
};

/// Whether one of `headers` names the schema of that side, in place of a prefix.
bool has_marker_header(std::span<const wire::RawHeader> headers, serde::Side side);

/// Reads the last few records. It finds none when the broker does not allow that, or is slow to, as
/// a writer need not be a reader. `memory` is as for `scan::Request`.
RecentFormats sample_recent(const client::ConnectionSettings& settings, const std::string& topic,
                            const std::function<bool()>& cancelled,
                            std::optional<std::size_t> memory = {});

}  // namespace sluice::produce

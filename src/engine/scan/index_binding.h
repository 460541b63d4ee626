#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/index/folder.h"
#include "engine/scan/request.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

// What has to be the same for a read as it was for the build of an index.

namespace sluice::scan {

index::Binding binding_of(const index::Home& home, const client::Topic& topic,
                          const Decoding& decoding, std::vector<std::string> fields);

/// What the registry says now of the schema with this id.
Result<index::SchemaDigest> digest_schema(const Decoding& decoding, bool of_keys, std::int32_t id);

/// Fails as `Fault::Corrupt` if the registry now has another schema under one of the ids.
Result<> check_schemas(const Decoding& decoding, std::span<const index::SchemaDigest> schemas);

/// For each span, whether the log of the partition at the same place still has its records.
Result<std::vector<bool>> still_in_log(std::span<const client::TopicPartition> partitions,
                                       std::span<const index::IndexedSpan> spans,
                                       client::Source& source);

/// Why a span that is no longer in the log has been dropped.
inline constexpr std::string_view truncated_note = "the log was truncated after it was built";

}  // namespace sluice::scan

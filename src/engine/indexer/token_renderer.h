#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "engine/scan/sink.h"

namespace sluice::indexer {

/// What an index takes from one record. In a renderer's output, its tokens follow it.
struct RecordRow {
  scan::Offset offset = 0;
  Timestamp timestamp = 0;
  client::PartitionId partition = 0;
  std::int32_t leader_epoch = -1;
  /// What it adds to the size of a span. Masks have been applied, so it tells nothing hidden.
  std::uint32_t weight = 0;
  std::uint32_t token_count = 0;
  /// The ids of its schemas in the registry, or -1.
  std::int32_t key_schema = -1;
  std::int32_t value_schema = -1;
  scan::PayloadFormat key_format{};
  scan::PayloadFormat value_format{};
  /// See `index::IndexedSpan::must_scan`.
  bool must_scan = false;
  /// It has something at one of the fields that are indexed.
  bool has_field = false;
  /// A span may begin with it: no later row leaves a token out because an earlier one had it.
  bool may_start_span = false;
};

/// Renders each record of one topic as a `RecordRow`. `fields` are as in `index::Binding`. A span
/// may begin about once in each `weight_between_starts`.
Result<std::unique_ptr<scan::Renderer>> token_renderer(std::span<const std::string> fields,
                                                       std::uint32_t weight_between_starts);

}  // namespace sluice::indexer

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/filter/filter.h"
#include "engine/index/folder.h"
#include "engine/mask/mask.h"
#include "engine/query/search.h"
#include "engine/scan/summary.h"
#include "engine/script/admission.h"
#include "formats/serde/serde.h"

namespace sluice::scan {

/// How one topic's records are decoded.
struct Decoding {
  serde::Serdes serdes;
  /// False when the serde is only the default, so that the read warns if it looks wrong.
  bool value_chosen = false;
  bool key_chosen = false;
  /// For the sink, when matches are shown in another style than the one that filters see.
  std::optional<serde::Serdes> shown;
  /// Set when the reader may not see everything.
  std::shared_ptr<const mask::Masking> masking;
};

/// Single offsets to read, by partition. Each list is sorted.
using Picks = std::map<client::PartitionId, std::vector<Offset>>;

/// A user's search, with what its caller supplies to run it.
struct ReadRequest {
  /// Whether the result depends on what records hold, as a filter's and a summary's does.
  [[nodiscard]] bool looks_inside() const;

  query::Search search;
  /// `search.filter`, compiled.
  filter::CompiledFilter filter;
  std::function<Result<Decoding>(const std::string& topic)> decoding = [](const std::string&) {
    return Decoding();
  };
  /// The consumer group to join, which shares the read and keeps its progress.
  std::optional<std::string> group;
  /// When there are any, only these offsets are read, and the gaps between them are mostly not
  /// fetched. The search has to go forward, and to name just their partitions.
  Picks picks;
  /// Where the indexes are that may spare the read some offsets.
  std::optional<index::Home> index;
  /// Threads that filter records. 0 for one per core.
  unsigned workers = 0;
  /// About the most that the read's buffers may hold together. It always takes room for one batch.
  std::optional<std::size_t> memory;
  /// Leave to run the filter's script, when the caller has obtained it already.
  std::shared_ptr<const script::Admission> admission;
  /// Asked before this many more bytes go to temporary files. A failure ends the read.
  std::function<Result<>(std::uint64_t bytes)> claim_disk;
};

}  // namespace sluice::scan

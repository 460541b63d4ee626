#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/indexer/build.h"
#include "engine/scan/memory_source.h"
#include "engine/scan/reading.h"
#include "support/expect.h"
#include "support/scratch.h"

namespace sluice::test {

/// The topic "t" in memory, and a folder for its indexes, whose spans hold a few records each.
struct IndexedTopic {
  explicit IndexedTopic(std::size_t partitions, std::uint32_t seed = 1)
      : source(partitions, seed) {}

  indexer::BuildRequest build_request(std::vector<std::string> fields = {}) {
    return {.home = home,
            .topic = must(source.topics({}, {})).front(),
            .decoding = decoding,
            .fields = std::move(fields),
            .workers = 2,
            .span_weight = 1500};
  }

  indexer::BuildReport build(std::vector<std::string> fields = {}) {
    return must(indexer::build(build_request(std::move(fields)), source));
  }

  Reading read(const query::Search& search) {
    return read_places({.search = search,
                        .filter = must(filter::CompiledFilter::compile(search.filter)),
                        .decoding = [this](const std::string&) { return decoding; },
                        .index = home,
                        .workers = 2},
                       source);
  }

  /// Sorted.
  [[nodiscard]] std::vector<std::filesystem::path> files() const {
    std::vector<std::filesystem::path> paths;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(home.folder)) {
      if (entry.is_regular_file()) paths.push_back(entry.path());
    }
    std::ranges::sort(paths);
    return paths;
  }

  MemorySource source;
  scan::Decoding decoding;
  Scratch scratch;
  index::Home home{scratch.path("index"), "memory", "connection"};
};

}  // namespace sluice::test

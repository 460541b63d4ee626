#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/cli/connection_flags.h"
#include "app/cli/listing.h"
#include "app/cli/serde_flags.h"
#include "sluice/result.h"

namespace sluice::cli {

/// The flags of `sluice index`, as typed.
struct IndexFlags {
  std::vector<std::string> topics;
  std::vector<std::string> fields;
  bool follow = false;
  bool drop = false;
  std::optional<std::string> max_rate;
  std::optional<std::string> data_dir;
  ListingFlag output;
  SerdeFlags serdes;
  ConnectionFlags connection;
};

// What the command does with the indexes in `home`. Each gives the exit status.
Result<int> build_indexes(const IndexFlags& flags, const std::filesystem::path& home);
Result<int> list_indexes(const IndexFlags& flags, const std::filesystem::path& home);
Result<int> drop_indexes(const IndexFlags& flags, const std::filesystem::path& home);

}  // namespace sluice::cli

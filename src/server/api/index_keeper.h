#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace sluice::server {

struct ServerState;

inline std::filesystem::path index_folder_in(const std::string& data_dir) {
  return std::filesystem::path(data_dir) / "index";
}

/// Keeps the indexes that the latest configuration names up to date, and removes all others, on a
/// thread of its own. A masked topic has two: one for the readers whom the masks bind.
class IndexKeeper {
 public:
  /// `shared` has to outlive the keeper.
  explicit IndexKeeper(ServerState& shared);
  ~IndexKeeper();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sluice::server

#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>

// Where the XDG Base Directory Specification puts Sluice's files. Each is nothing if the user has
// no home folder.

namespace sluice::cli {

/// The specification ignores a path that is not absolute.
inline std::optional<std::filesystem::path> xdg_folder(const char* variable, const char* in_home) {
  for (const auto& [name, below] : {std::pair(variable, ""), std::pair("HOME", in_home)}) {
    const char* const base = std::getenv(name);
    if (base != nullptr && *base == '/') return std::filesystem::path(base) / below / "sluice";
  }
  return std::nullopt;
}

inline std::optional<std::filesystem::path> state_folder() {
  return xdg_folder("XDG_STATE_HOME", ".local/state");
}

inline std::optional<std::filesystem::path> index_folder() {
  return xdg_folder("XDG_CACHE_HOME", ".cache").transform([](const auto& cache) {
    return cache / "index";
  });
}

}  // namespace sluice::cli

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

// What to tell someone who typed another program's flag, or misspelt one of ours. No hint repeats
// what was typed, as that may be a piece of a filter or a password.

namespace sluice::cli {

/// `flag` is as typed, less any "=VALUE". `declared` has the command's own flags, with their
/// dashes, and the names of its positional arguments.
std::optional<std::string> hint_for_flag(std::string_view flag,
                                         std::span<const std::string> declared);

/// The command among `commands` that `word` may have stood for. It may be one of kcat's modes.
std::optional<std::string> command_meant(std::string_view word,
                                         std::span<const std::string> commands);

}  // namespace sluice::cli

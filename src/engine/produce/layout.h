#pragma once

#include <span>
#include <string>

#include "engine/produce/input.h"
#include "sluice/result.h"

namespace sluice::produce {

/// What the objects of a JSON input, or the rows of a CSV one, stand for.
enum class InputLayout {
  /// Each has a record's parts: its value, and perhaps its key, headers and more.
  Records,
  /// Each is a value.
  Values,
};

/// Tells the layout by the names of the first object's members, or of the columns. Names that could
/// be a record's with its value missing or misspelt are refused.
Result<InputLayout> layout_of(std::span<const std::string> names, const InputOptions& options);

/// Refuses members or columns (`what`) that are no part of a record, or warns of them if lenient.
Result<> check_unknown_names(std::string_view what, std::span<const std::string_view> names,
                             const InputOptions& options, Warner& warner);

}  // namespace sluice::produce

#pragma once

#include <cstddef>
#include <string_view>

#include "engine/filter/comparison.h"
#include "sluice/result.h"

namespace sluice::filter {

/// A search checks the bounds of each place where the text occurs, so its work grows with this.
inline constexpr std::size_t max_words_size = 1000;

/// Contains, where no letter, digit or `_` may stand right before or after the text, as in
/// `grep -w`.
Result<Comparison> compile_whole_words(std::string_view words);

}  // namespace sluice::filter

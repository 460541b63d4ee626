#pragma once

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "base/core/strings.h"

namespace sluice {

/// A fixed limit on time, as it applies in this process. A test sets $SLUICE_TEST_HASTE to a whole
/// number, which divides every such limit, so that it need not wait one out.
template <typename Duration = std::chrono::milliseconds>
Duration time_limit(std::type_identity_t<Duration> usual) {
  static const char* const haste = std::getenv("SLUICE_TEST_HASTE");
  return haste == nullptr ? usual : usual / std::max(parse_integer<int>(haste).value_or(1), 1);
}

}  // namespace sluice

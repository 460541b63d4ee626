#include "engine/scan/request.h"

#include <algorithm>

namespace sluice::scan {

bool ReadRequest::looks_inside() const {
  const auto is_inside = [](const filter::Target& target) {
    return target.part == filter::Target::Part::Value || target.part == filter::Target::Part::Key;
  };
  return !filter.empty() || search.fields || std::ranges::any_of(search.targets(), is_inside);
}

}  // namespace sluice::scan

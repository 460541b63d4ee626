#include "engine/scan/unsearched.h"

#include "base/core/units.h"
#include "sluice/format.h"

namespace sluice::scan {

std::string Unsearched::warning() const {
  return formatted("{} {}{} of {} could not be searched: {}", format_count(count), part(),
                   count == 1 ? "" : "s", topic, reason_of(format));
}

}  // namespace sluice::scan

#include "engine/scan/summary.h"

#include <array>
#include <utility>

#include "base/core/units.h"
#include "sluice/format.h"

namespace sluice::scan {

std::string Unsearched::warning() const {
  return formatted("{} {}{} of {} could not be searched: {}", format_count(count), part(),
                   count == 1 ? "" : "s", topic, reason_of(format));
}

std::string_view name_of(Stop stop) {
  constexpr std::array names{"end",          "limit",     "lateness", "scan-ceiling",
                             "time-ceiling", "cancelled", "error"};
  static_assert(names.size() == std::to_underlying(Stop::Error) + 1);
  return names.at(std::to_underlying(stop));
}

bool Findings::thorough(bool filtered, bool by_key) const {
  const bool misread = filtered && tally.framed > 0;
  const bool withheld = (filtered || by_key) && masked && tally.partial > 0;
  return !misread && !withheld && lost.empty() && unsearched.empty() && failed_topics.empty();
}

ReadCounts& ReadCounts::operator+=(const ReadCounts& more) {
  scanned += more.scanned;
  matched += more.matched;
  bytes += more.bytes;
  fallbacks += more.fallbacks;
  partial += more.partial;
  framed += more.framed;
  skipped += more.skipped;
  return *this;
}

}  // namespace sluice::scan

#include "engine/scan/summary.h"

#include <utility>

namespace sluice::scan {

std::string_view name_of(Stop stop) {
  switch (stop) {
    case Stop::End:
      return "end";
    case Stop::Limit:
      return "limit";
    case Stop::Lateness:
      return "lateness";
    case Stop::ScanCeiling:
      return "scan-ceiling";
    case Stop::TimeCeiling:
      return "time-ceiling";
    case Stop::Cancelled:
      return "cancelled";
    case Stop::Error:
      return "error";
  }
  std::unreachable();
}

bool Findings::thorough(bool filtered, bool by_key) const {
  const bool misread = filtered && tally.framed > 0;
  const bool withheld = (filtered || by_key) && masked && tally.partial > 0;
  return !misread && !withheld && lost.empty() && unsearched.empty();
}

ReadCounts& ReadCounts::operator+=(const ReadCounts& more) {
  scanned += more.scanned;
  matched += more.matched;
  bytes += more.bytes;
  fallbacks += more.fallbacks;
  partial += more.partial;
  framed += more.framed;
  return *this;
}

}  // namespace sluice::scan

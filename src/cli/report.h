#pragma once

#include <string>
#include <string_view>

#include "scan/request.h"
#include "scan/summary.h"

namespace sluice::cli {

/// How a read ended, for a person, a program and the shell. It views its arguments.
class Report {
 public:
  Report(const scan::Request& request, const scan::Summary& summary)
      : request_(request), summary_(summary) {}

  /// `signal` is the one that cancelled the read, or 0.
  [[nodiscard]] int status(int signal) const;

  /// The closing line. `brief` leaves out a cursor that would fill the screen after a limit.
  [[nodiscard]] std::string text(bool brief) const;

  /// The closing line of `--stats`.
  [[nodiscard]] std::string json(std::string_view fetcher) const;

 private:
  [[nodiscard]] std::string reason() const;
  [[nodiscard]] std::vector<std::string> warnings() const;

  const scan::Request& request_;
  const scan::Summary& summary_;
};

}  // namespace sluice::cli

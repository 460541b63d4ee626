#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/scan/request.h"
#include "engine/scan/summary.h"

namespace sluice::cli {

/// What a read through a server adds to its request and its summary.
struct RemoteFacts {
  /// The filter has a script, which the request leaves out.
  bool scripted = false;
  /// The server set these ceilings lower than the flags asked.
  bool scan_capped = false;
  bool time_capped = false;
};

/// How a read ended, for a person, a program and the shell. The request and the summary have to
/// outlive it.
class Report {
 public:
  /// `blank_targets` are those of --select that no record had.
  Report(const scan::ReadRequest& request, const scan::Summary& summary,
         std::optional<RemoteFacts> remote, std::vector<std::string> blank_targets)
      : request_(request),
        summary_(summary),
        remote_(remote),
        blank_targets_(std::move(blank_targets)) {}

  /// `signal` is the one that cancelled the read, or 0.
  [[nodiscard]] int status(int signal) const;

  /// The closing line. A long cursor is written to a file, which the line names.
  [[nodiscard]] std::string text() const;

  /// The closing line as JSON, for `--stats`.
  [[nodiscard]] std::string json() const;

 private:
  [[nodiscard]] bool filtered() const;
  [[nodiscard]] bool at_ceiling() const;
  /// Whether the fields that were described are those of a sample, and not of the whole range.
  [[nodiscard]] bool sampled() const;
  [[nodiscard]] std::string sample() const;
  [[nodiscard]] std::string counts() const;
  [[nodiscard]] std::string reason() const;
  [[nodiscard]] std::string way_past_ceiling() const;
  [[nodiscard]] std::string way_into(const scan::Unsearched& unsearched) const;
  [[nodiscard]] std::vector<std::string> warnings() const;
  /// The warnings about what was made of the matches: a summary, a state, a timeline or columns.
  [[nodiscard]] std::vector<std::string> answer_warnings() const;

  const scan::ReadRequest& request_;
  const scan::Summary& summary_;
  std::optional<RemoteFacts> remote_;
  std::vector<std::string> blank_targets_;
};

}  // namespace sluice::cli

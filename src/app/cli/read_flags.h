#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "app/cli/command.h"
#include "app/cli/connection_flags.h"
#include "app/cli/remote.h"
#include "app/cli/serde_flags.h"
#include "engine/query/options.h"
#include "sluice/result.h"

namespace sluice::cli {

/// The flags that make a `query::Search`, as typed. They come from its table of options. This
/// object must stay where it is until the command line has been parsed.
class SearchFlags {
 public:
  /// Adds one section's flags, under the command's current heading.
  void declare(Command& command, query::Section section);

  /// Parses each flag's value, and reads the files that any names as `@FILE`.
  [[nodiscard]] Result<query::Search> resolve() const;

 private:
  /// One of the three values is in use, as the option takes none, one or many.
  struct Typed {
    const query::SearchOption* option;
    bool on = false;
    std::optional<std::string> text;
    std::vector<std::string> texts;
  };

  std::deque<Typed> typed_;
};

/// The flags of `sluice read`, as typed.
struct ReadFlags {
  void declare(Command& command);

  std::vector<std::string> topics;
  SearchFlags search;
  SerdeFlags serdes;
  std::optional<std::string> file, group, fetcher, output, format;
  bool count = false;
  bool stats = false;
  ConnectionFlags connection;
  RemoteFlags remote;
};

}  // namespace sluice::cli

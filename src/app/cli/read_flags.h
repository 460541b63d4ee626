#pragma once

#include <deque>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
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
  /// Adds one section's flags, but for those in `except`, under the command's current heading.
  void declare(Command& command, query::Section section,
               std::initializer_list<std::string_view> except = {});
  /// Adds one flag, with another help text than the table's.
  void declare(Command& command, const query::SearchOption& option, std::string_view help);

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

/// The flags of `sluice read` or `sluice fields`, as typed.
struct ReadFlags {
  void declare_read(Command& command);
  void declare_fields(Command& command);

  [[nodiscard]] Result<query::Search> resolve() const;

  std::vector<std::string> topics;
  SearchFlags search;
  SerdeFlags serdes;
  std::optional<std::string> file, group, fetcher, output, format;
  std::vector<std::string> select;
  bool count = false;
  bool stats = false;
  /// The command is `sluice fields`.
  bool fields = false;
  bool all = false;
  ConnectionFlags connection;
  RemoteFlags remote;

 private:
  /// The flags that both commands have: before the range's, and after the output's.
  void declare_first(Command& command);
  void declare_last(Command& command);
};

}  // namespace sluice::cli

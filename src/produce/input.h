#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "produce/draft.h"
#include "produce/feed.h"
#include "produce/warner.h"
#include "sluice/result.h"

namespace sluice::produce {

/// Records, one after another. One thread calls it.
class Input {
 public:
  virtual ~Input() = default;

  /// False at the end. A refusal names its line.
  virtual Result<bool> next(Draft& draft) = 0;
};

/// What an input is read with. All of it has to outlive the input.
struct Intake {
  Feed& feed;
  const Tick& tick;
  Warner& warner;
};

struct LineOptions {
  /// What comes before the first of these is the key. With none, the key is null.
  std::string key_delimiter;
  /// Lines are bytes, and not text.
  bool binary = false;
  /// The user asked for lines. Otherwise input that Sluice itself printed is refused, since it was
  /// hardly meant to be sent as it is.
  bool chosen = false;
};

/// A value on each line.
std::unique_ptr<Input> line_input(Intake intake, LineOptions options);

/// The lines of `read --output json` or `kcat -J`, or those of an export.
std::unique_ptr<Input> json_input(Intake intake);

std::unique_ptr<Input> export_input(Intake intake);

/// The columns of `read --output csv`, of which only `value` is needed.
std::unique_ptr<Input> csv_input(Intake intake);

/// Whether a CSV cell is written with a `'` in front, which reading takes off again. That keeps a
/// spreadsheet from running it as a formula.
bool needs_formula_guard(std::string_view cell);

}  // namespace sluice::produce

#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>

#include "engine/output/form.h"

namespace sluice::output {

/// How a piece of a table looks on a terminal that takes colour.
enum class Ink { Plain, Faint, Match, Warning, Bar };

/// The most of one key or value that a terminal is shown, however wide it is.
inline constexpr std::size_t widest_cell = 1000;
/// The spaces between two columns.
inline constexpr std::size_t column_gap = 2;

/// Writes one line of a table. It never passes the screen's width, and no control character gets
/// through it. `out` has to outlive it.
class ScreenLine {
 public:
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max() / 2;

  ScreenLine(Terminal screen, std::string& out) : screen_(screen), out_(out) {}

  /// The column at which the next text starts.
  [[nodiscard]] std::size_t used() const { return used_ + padding_; }
  /// The columns that are left. It is `unlimited` on a screen of no known width.
  [[nodiscard]] std::size_t room() const;

  /// Appends any bytes. If they take more than `most` columns, or than are left, they end in "…".
  void add(std::string_view text, Ink ink = Ink::Plain, std::size_t most = unlimited);

  /// Appends a "…" for what the caller leaves out, unless the line ends in one.
  void cut();

  /// Moves on to `column`, unless the line is past it. Spaces are written only if text follows.
  void move_to(std::size_t column);
  /// Leaves a column that ends at `edge`. A cell that went past it pushes the next one along.
  void next_column(std::size_t edge);

  void end() { out_ += '\n'; }

 private:
  /// A text that ends at the screen's edge, and where in `out_` and on the screen it starts.
  struct Last {
    std::string text;
    Ink ink = Ink::Plain;
    std::size_t at = 0;
    std::size_t column = 0;
  };

  void write(std::string_view text, Ink ink);
  /// Frees the screen's last column for a mark.
  void shorten_last();

  Terminal screen_;
  std::string& out_;
  std::size_t used_ = 0;
  std::size_t padding_ = 0;
  Last last_;
  /// The column after the latest mark.
  std::size_t cut_at_ = unlimited;
  /// The line ends in a mark which says that there was more.
  bool full_ = false;
};

}  // namespace sluice::output

#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/output/cell.h"
#include "engine/output/line.h"

namespace sluice::output {

/// The columns of a table whose rows are at hand, so that each is as wide as its cells. Headings
/// and then text are cut to fit the screen. A number or a time never is, even if its line has to
/// wrap.
class Grid {
 public:
  using Row = std::vector<Cell>;

  struct Column {
    std::string heading;
    /// It is aligned to the right, and never cut.
    bool numeric = false;
    bool is_time = false;
  };

  /// Text gives way so that `spare` columns of the screen stay free after the last column.
  Grid(Terminal screen, std::vector<Column> columns, std::size_t spare);

  /// Makes room for these rows, as well as for the earlier ones.
  void fit(std::span<const Row> rows);

  /// These start a line, which the caller may add to, and has to end.
  [[nodiscard]] ScreenLine heading(std::string& out) const;
  [[nodiscard]] ScreenLine row(std::string& out, const Row& cells) const;

 private:
  /// Takes from the widest columns until the table fits, and leaves each at least `least`. With
  /// `cuts_text`, cells give way as well as headings.
  void narrow(std::size_t least, bool cuts_text);
  /// The columns together, and the gaps between them.
  [[nodiscard]] std::size_t total_width() const;

  Terminal screen_;
  std::vector<Column> columns_;
  std::size_t spare_;
  /// Each column's widest cell, and the width that the column got.
  std::vector<std::size_t> wanted_;
  std::vector<std::size_t> widths_;
};

}  // namespace sluice::output

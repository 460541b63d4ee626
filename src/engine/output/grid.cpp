#include "engine/output/grid.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "base/text/printable.h"

namespace sluice::output {
namespace {

constexpr std::size_t narrowest_text = 8;
/// With no width to keep to, a longer text pushes the rest of its row along.
constexpr std::size_t widest_padded = 60;

}  // namespace

Grid::Grid(Terminal screen, std::vector<Column> columns, std::size_t spare)
    : screen_(screen), columns_(std::move(columns)), spare_(spare) {
  for (const Column& column : columns_) wanted_.push_back(text::display_width(column.heading));
}

void Grid::fit(std::span<const Row> rows) {
  for (const Row& cells : rows) {
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      const std::size_t width = text::display_width(text::fit_width(cells[at].text, widest_cell));
      wanted_[at] = std::max(wanted_[at], width);
    }
  }
  widths_ = wanted_;
  if (screen_.width == 0) {
    for (std::size_t& width : widths_) width = std::min(width, widest_padded);
    return;
  }
  while (total_width() + column_gap + spare_ > screen_.width) {
    std::optional<std::size_t> widest;
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      if (!columns_[at].numeric && widths_[at] > (widest ? widths_[*widest] : narrowest_text))
        widest = at;
    }
    if (!widest) break;
    --widths_[*widest];
  }
}

Line Grid::heading(std::string& out) const {
  Row cells;
  for (const Column& column : columns_) cells.push_back({column.heading});
  return row(out, cells);
}

Line Grid::row(std::string& out, const Row& cells) const {
  Terminal screen = screen_;
  if (screen.width > 0) screen.width = std::max(screen.width, total_width());
  Line line(screen, out);
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const auto& [content, ink] = cells[at];
    const std::size_t edge = line.used() + widths_[at];
    if (columns_[at].numeric)
      line.move_to(edge - std::min(widths_[at], text::display_width(content)));
    line.add(content, ink,
             screen.width > 0 && !columns_[at].numeric ? widths_[at] : Line::unlimited);
    line.next_column(edge);
  }
  return line;
}

std::size_t Grid::total_width() const {
  return std::ranges::fold_left(widths_, column_gap * (widths_.size() - 1), std::plus());
}

}  // namespace sluice::output

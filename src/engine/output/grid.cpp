#include "engine/output/grid.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "base/text/printable.h"
#include "base/text/utf8.h"

namespace sluice::output {
namespace {

/// Every column that can goes down to the first of these before any goes further.
constexpr std::size_t narrow_text = 12;
constexpr std::size_t narrowest_text = 8;
/// With no width to keep to, a longer text pushes the rest of its row along.
constexpr std::size_t widest_padded = 60;

/// A heading within `width`. It keeps its function and its end, which tell it from the others, as
/// in "avg:…price".
std::string shortened_heading(std::string_view heading, std::size_t width) {
  constexpr std::size_t longest_character = 4;
  if (text::display_width(heading) <= width) return std::string(heading);
  const std::size_t colon = heading.find(':');
  const std::string_view start = text::fit_width(
      heading.substr(0, colon == std::string_view::npos ? 0 : colon + 1), width / 2);
  const std::size_t room = width - text::display_width(start) - 1;
  heading.remove_prefix(heading.size() - std::min(heading.size(), room * longest_character));
  while (!heading.empty() &&
         (text::is_continuation(heading.front()) || text::display_width(heading) > room))
    heading.remove_prefix(1);
  return std::string(start).append("…").append(heading);
}

}  // namespace

Grid::Grid(Terminal screen, std::vector<Column> columns, std::size_t spare)
    : screen_(screen), columns_(std::move(columns)), spare_(spare), wanted_(columns_.size()) {}

void Grid::fit(std::span<const Row> rows) {
  for (const Row& cells : rows) {
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      const std::size_t width = text::display_width(text::fit_width(cells[at].text, widest_cell));
      wanted_[at] = std::max(wanted_[at], width);
    }
  }
  widths_ = wanted_;
  for (std::size_t at = 0; at < columns_.size(); ++at)
    widths_[at] = std::max(widths_[at], text::display_width(columns_[at].heading));
  if (screen_.width == 0) {
    for (std::size_t& width : widths_) width = std::min(width, widest_padded);
    return;
  }
  for (const std::size_t least : {narrow_text, narrowest_text}) {
    narrow(least, /*cuts_text=*/false);
    narrow(least, /*cuts_text=*/true);
  }
}

void Grid::narrow(std::size_t least, bool cuts_text) {
  while (total_width() + column_gap + spare_ > screen_.width) {
    std::optional<std::size_t> widest;
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      const bool is_text = !columns_[at].numeric && !columns_[at].is_time;
      const bool gives_way = widths_[at] > wanted_[at] || (cuts_text && is_text);
      if (gives_way && widths_[at] > (widest ? widths_[*widest] : least)) widest = at;
    }
    if (!widest) break;
    --widths_[*widest];
  }
}

ScreenLine Grid::heading(std::string& out) const {
  Row cells;
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const std::string& whole = columns_[at].heading;
    cells.push_back({screen_.width == 0 ? whole : shortened_heading(whole, widths_[at])});
  }
  return row(out, cells);
}

ScreenLine Grid::row(std::string& out, const Row& cells) const {
  Terminal screen = screen_;
  if (screen.width > 0) screen.width = std::max(screen.width, total_width());
  ScreenLine line(screen, out);
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const auto& [content, ink] = cells[at];
    const std::size_t edge = line.used() + widths_[at];
    if (columns_[at].numeric)
      line.move_to(edge - std::min(widths_[at], text::display_width(content)));
    line.add(content, ink,
             screen.width > 0 && !columns_[at].numeric ? widths_[at] : ScreenLine::unlimited);
    line.next_column(edge);
  }
  return line;
}

std::size_t Grid::total_width() const {
  return std::ranges::fold_left(widths_, column_gap * (widths_.size() - 1), std::plus());
}

}  // namespace sluice::output

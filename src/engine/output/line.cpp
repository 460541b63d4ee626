#include "engine/output/line.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text/printable.h"

namespace sluice::output {
namespace {

/// With no width to keep to, only padding needs a text's width, and no column is wider than this.
constexpr std::size_t widest_measured = 128;

}  // namespace

std::size_t ScreenLine::room() const {
  return screen_.width == 0 ? unlimited : screen_.width - std::min(used(), screen_.width);
}

void ScreenLine::add(std::string_view text, Ink ink, std::size_t most) {
  if (text.empty() || full_) return;
  if (room() == 0) {
    cut();
    full_ = true;
    return;
  }
  most = std::clamp<std::size_t>(most, 1, room());
  if (most == unlimited || text::fit_width(text, most).size() == text.size()) {
    write(text, ink);
    return;
  }
  write(text::fit_width(text, most - 1), ink);
  cut();
}

void ScreenLine::cut() {
  if (full_ || cut_at_ == used()) return;
  if (room() == 0) padding_ = 0;
  if (room() == 0) shorten_last();
  write("…", Ink::Faint);
  cut_at_ = used_;
  // A second mark would say no more than this one.
  full_ = room() <= column_gap;
}

void ScreenLine::move_to(std::size_t column) { padding_ = std::max(used(), column) - used_; }

void ScreenLine::next_column(std::size_t edge) { move_to(std::max(used(), edge) + column_gap); }

void ScreenLine::write(std::string_view text, Ink ink) {
  static constexpr std::array<std::string_view, 5> codes{"", "\x1b[2m", "\x1b[1;31m", "\x1b[33m",
                                                         "\x1b[36m"};
  if (text.empty()) return;
  out_.append(padding_, ' ');
  used_ += std::exchange(padding_, 0);
  const std::size_t at = out_.size();
  const std::size_t column = used_;
  const bool painted = screen_.colour && ink != Ink::Plain;
  if (painted) out_ += codes.at(std::to_underlying(ink));
  text::append_printable(out_, text);
  if (painted) out_ += "\x1b[0m";
  used_ += text::display_width(screen_.width == 0 ? text::fit_width(text, widest_measured) : text);
  if (screen_.width > 0 && used_ == screen_.width) last_ = {std::string(text), ink, at, column};
}

void ScreenLine::shorten_last() {
  const Last last = std::move(last_);
  out_.resize(last.at);
  used_ = last.column;
  write(text::fit_width(last.text, screen_.width - used_ - 1), last.ink);
}

}  // namespace sluice::output

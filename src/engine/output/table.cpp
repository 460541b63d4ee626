#include <algorithm>
#include <array>

#include "base/core/timestamp.h"
#include "base/text/printable.h"
#include "base/text/utf8.h"
#include "engine/output/cell.h"
#include "engine/output/pieces.h"

namespace sluice::output {
namespace {

constexpr std::size_t partition_width = 4;
constexpr std::size_t key_width = 14;
constexpr std::size_t narrowest_header = 6;
constexpr std::size_t full_time_width = 24;

/// How much of a preview comes before a match that is far into a value.
constexpr std::size_t lead_in = 60;

/// The widths of the columns before the key, with 0 for one that is left out. Rows are printed as
/// they come, so these are fixed, and a longer cell pushes the rest of its row along.
struct TableLayout {
  /// The roomiest layout that leaves the screen enough for a value.
  static TableLayout choose(Terminal screen, bool show_topic, std::size_t longest_topic) {
    constexpr std::size_t widest_topic = 30;
    constexpr std::size_t least_for_value = 24;
    std::array<TableLayout, 3> layouts{{{20, 10, full_time_width}, {14, 8, 20}, {14, 0, 20}}};
    for (TableLayout& layout : layouts) {
      if (screen.width > 0) {
        layout.least_gap = 1;
        layout.topic = std::clamp(longest_topic, layout.topic, widest_topic);
      }
      if (!show_topic) layout.topic = 0;
      const std::size_t before_value = layout.place("", "", "", "").size() + key_width + column_gap;
      if (screen.width == 0 || before_value + least_for_value <= screen.width) return layout;
    }
    return layouts.back();
  }

  /// The start of a row, up to its key.
  [[nodiscard]] std::string place(std::string_view its_topic, std::string_view its_partition,
                                  std::string_view its_offset, std::string_view its_time) const {
    std::string out;
    if (topic > 0) {
      const std::size_t width = text::display_width(its_topic);
      out.append(its_topic).append(std::max(topic + column_gap, width + least_gap) - width, ' ');
    }
    if (offset > 0)
      out += formatted("{:>{}}  {:>{}}  ", its_partition, partition_width, its_offset, offset);
    return out.append(its_time).append(
        std::max(time, its_time.size()) - its_time.size() + column_gap, ' ');
  }

  std::size_t topic;
  /// The partition comes and goes with it.
  std::size_t offset;
  std::size_t time;
  /// What a long topic's name leaves of the gap after it.
  std::size_t least_gap = column_gap;
};

class TableRenderer final : public scan::Renderer {
 public:
  TableRenderer(Terminal screen, TableLayout layout, filter::CompiledFilter filter, bool anywhere)
      : screen_(screen), layout_(layout), filter_(std::move(filter)), anywhere_(anywhere) {}

  Result<> render(record::RecordView& record, std::string& out) override {
    const auto headers = SLUICE_TRY(record.headers());
    ScreenLine line(screen_, out);
    line.add(layout_.place(record.topic(), std::to_string(record.partition()),
                           std::to_string(record.offset()), time_of(record)),
             Ink::Faint);

    const std::size_t key_edge = line.used() + key_width;
    SLUICE_TRY(add_payload(line, record.key(), anywhere_, std::max(key_width, line.room() / 2)));
    line.next_column(key_edge);

    // Headers get what the value leaves, which is half the room when the match is in one of them.
    SLUICE_TRY(add_payload(line, record.value(), true, line.room() / (has_match(headers) ? 2 : 1)));
    for (const wire::RawHeader& header : headers) {
      if (line.room() < narrowest_header) {
        line.cut();
        break;
      }
      line.add("  [", Ink::Faint);
      add_text(line, text::as_utf8(header.name, scratch_), anywhere_, line.room());
      line.add("=", Ink::Faint);
      add_text(line,
               header.value.transform([&](Bytes bytes) { return text::as_utf8(bytes, scratch_); }),
               anywhere_, line.room());
      line.add("]", Ink::Faint);
    }
    line.end();
    return {};
  }

 private:
  [[nodiscard]] std::string time_of(const record::RecordView& record) const {
    std::string time;
    if (record.timestamp() != -1) append_utc_time(time, record.timestamp());
    // A narrow column has no milliseconds.
    if (time.size() == full_time_width)
      time.erase(layout_.time - 1, full_time_width - layout_.time);
    return time;
  }

  bool has_match(std::span<const wire::RawHeader> headers) {
    const auto found = [&](Bytes bytes) {
      return !filter_.highlights(text::as_utf8(bytes, scratch_)).empty();
    };
    return anywhere_ && screen_.width > 0 && std::ranges::any_of(headers, [&](const auto& header) {
             return found(header.name) || found(header.value.value_or(""));
           });
  }

  Result<> add_payload(ScreenLine& line, record::Payload& payload, bool searched,
                       std::size_t room) const {
    if (SLUICE_TRY(is_undecoded(payload))) {
      const std::size_t start = line.used();
      line.add(undecoded_label, Ink::Warning);
      line.move_to(line.used() + 1);
      room -= std::min(room, line.used() - start);
    }
    add_text(line, SLUICE_TRY(payload.decode())->text, searched, room);
    return {};
  }

  /// Adds as much of a text as fits `room`, with its matches in colour.
  void add_text(ScreenLine& line, std::optional<std::string_view> cell, bool searched,
                std::size_t room) const {
    if (!cell || (!screen_.terminal && screen_.width == 0)) {
      line.add(cell.value_or(null_label), cell ? Ink::Plain : Ink::Faint);
      return;
    }
    std::vector<text::Span> matches;
    if (searched) matches = filter_.highlights(*cell);
    const text::Span shown = preview(*cell, matches, std::max<std::size_t>(room, 2));

    if (shown.begin > 0) line.add("…", Ink::Faint);
    std::size_t at = shown.begin;
    for (const text::Span match : matches) {
      if (match.begin >= shown.end) break;
      line.add(cell->substr(at, match.begin - at));
      at = std::min(match.end, shown.end);
      line.add(cell->substr(match.begin, at - match.begin), Ink::Match);
    }
    line.add(cell->substr(at, shown.end - at));
    if (shown.end < cell->size()) line.cut();
  }

  /// The start of a long text, or else the part around its first match. It leaves a column of
  /// `room` for the mark at each end that is cut.
  static text::Span preview(std::string_view cell, const std::vector<text::Span>& matches,
                            std::size_t room) {
    const auto end_from = [&](std::size_t begin) {
      const std::size_t left = room - (begin > 0 ? 1 : 0);
      const auto fitted = [&](std::size_t columns) {
        return begin + text::fit_width(cell.substr(begin), std::min(columns, widest_cell)).size();
      };
      return fitted(left) == cell.size() ? cell.size() : fitted(left - 1);
    };
    const std::size_t end = end_from(0);
    if (matches.empty() || matches.front().end <= end) return {0, end};
    const std::size_t match = matches.front().begin;
    const std::size_t lead = std::min(lead_in, room / 4);
    std::size_t begin = match - std::min(match, lead);
    while (begin < match && (text::is_continuation(cell[begin]) ||
                             text::display_width(cell.substr(begin, match - begin)) > lead))
      ++begin;
    return {begin, end_from(begin)};
  }

  Terminal screen_;
  TableLayout layout_;
  filter::CompiledFilter filter_;
  bool anywhere_;
  std::string scratch_;
};

}  // namespace

OutputFormat table_form(Terminal screen, const filter::CompiledFilter& filter, bool anywhere,
                        bool show_topic, std::size_t longest_topic) {
  const TableLayout layout = TableLayout::choose(screen, show_topic, longest_topic);
  OutputFormat form = form_of<TableRenderer>(screen, layout, filter, anywhere);
  ScreenLine heading(screen, form.heading);
  heading.add(layout.place("TOPIC", "PART", "OFFSET", "TIME") +
              formatted("{:{}}  VALUE", "KEY", key_width));
  heading.end();
  return form;
}

}  // namespace sluice::output

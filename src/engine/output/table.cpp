#include <algorithm>

#include "base/core/timestamp.h"
#include "base/text/printable.h"
#include "base/text/utf8.h"
#include "engine/output/pieces.h"

namespace sluice::output {
namespace {

// Rows are printed as they come, so the columns have fixed widths, and a longer cell pushes the
// rest of its row along.
constexpr std::size_t topic_width = 20;
constexpr std::size_t partition_width = 4;
constexpr std::size_t offset_width = 10;
constexpr std::size_t time_width = 24;
constexpr std::size_t key_width = 14;

/// The most of a key or value that a terminal is shown.
constexpr std::size_t preview_width = 1000;
/// How much of the preview comes before a match that is far into a value.
constexpr std::size_t lead_in = 60;

constexpr std::string_view match_colour = "\x1b[1;31m";
constexpr std::string_view faint = "\x1b[2m";
constexpr std::string_view plain = "\x1b[0m";

void pad(std::string& out, std::size_t used, std::size_t width) {
  out.append(std::max(width, used) - used + 2, ' ');
}

class TableRenderer final : public scan::Renderer {
 public:
  TableRenderer(Terminal screen, filter::CompiledFilter filter, bool anywhere, bool show_topic)
      : screen_(screen), filter_(std::move(filter)), anywhere_(anywhere), show_topic_(show_topic) {}

  Result<> render(record::RecordView& record, std::string& out) override {
    paint(out, faint);
    if (show_topic_) {
      text::append_printable(out, record.topic());
      pad(out, text::display_width(record.topic()), topic_width);
    }
    out += formatted("{:>{}}  {:>{}}  ", record.partition(), partition_width, record.offset(),
                     offset_width);
    const std::size_t before = out.size();
    if (record.timestamp() != -1) append_utc_time(out, record.timestamp());
    pad(out, out.size() - before, time_width);
    paint(out, plain);

    pad(out, append_cell(out, SLUICE_TRY(record.key().decode())->text, anywhere_), key_width);
    append_cell(out, SLUICE_TRY(record.value().decode())->text, true);
    for (const wire::RawHeader& header : SLUICE_TRY(record.headers())) {
      append_label(out, "  [");
      append_cell(out, text::as_utf8(header.name, scratch_), anywhere_);
      append_label(out, "=");
      append_cell(
          out, header.value.transform([&](Bytes bytes) { return text::as_utf8(bytes, scratch_); }),
          anywhere_);
      append_label(out, "]");
    }
    out += '\n';
    return {};
  }

 private:
  void paint(std::string& out, std::string_view colour) const {
    if (screen_.colour) out += colour;
  }

  /// Appends words that are the table's own, and returns their width.
  std::size_t append_label(std::string& out, std::string_view label) const {
    paint(out, faint);
    out += label;
    paint(out, plain);
    return label.size();
  }

  /// Returns the width, or at least as much of it as padding needs.
  std::size_t append_cell(std::string& out, std::optional<std::string_view> cell,
                          bool searched) const {
    if (!cell) return append_label(out, "<null>");
    std::vector<text::Span> matches;
    if (searched && screen_.terminal) matches = filter_.highlights(*cell);
    const text::Span shown =
        screen_.terminal ? preview(*cell, matches) : text::Span{0, cell->size()};

    if (shown.begin > 0) append_label(out, "…");
    std::size_t at = shown.begin;
    for (const text::Span match : matches) {
      if (match.begin >= shown.end) break;
      text::append_printable(out, cell->substr(at, match.begin - at));
      at = std::min(match.end, shown.end);
      paint(out, match_colour);
      text::append_printable(out, cell->substr(match.begin, at - match.begin));
      paint(out, plain);
    }
    text::append_printable(out, cell->substr(at, shown.end - at));
    if (shown.end < cell->size()) append_label(out, "…");
    return text::display_width(text::fit_width(*cell, 2 * key_width));
  }

  /// The start of a long text, or else the part around its first match.
  static text::Span preview(std::string_view cell, const std::vector<text::Span>& matches) {
    const std::size_t end = text::fit_width(cell, preview_width).size();
    if (matches.empty() || matches.front().end <= end) return {0, end};
    std::size_t begin = matches.front().begin - std::min(matches.front().begin, lead_in);
    while (text::is_continuation(cell[begin])) ++begin;
    return {begin, begin + text::fit_width(cell.substr(begin), preview_width).size()};
  }

  Terminal screen_;
  filter::CompiledFilter filter_;
  bool anywhere_;
  bool show_topic_;
  std::string scratch_;
};

}  // namespace

OutputFormat table_form(Terminal screen, const filter::CompiledFilter& filter, bool anywhere,
                        bool show_topic) {
  OutputFormat form = form_of<TableRenderer>(screen, filter, anywhere, show_topic);
  if (show_topic) form.heading = formatted("{:{}}  ", "TOPIC", topic_width);
  form.heading += formatted("{:>{}}  {:>{}}  {:{}}  {:{}}  VALUE\n", "PART", partition_width,
                            "OFFSET", offset_width, "TIME", time_width, "KEY", key_width);
  return form;
}

}  // namespace sluice::output

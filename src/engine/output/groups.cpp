#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/core/units.h"
#include "engine/aggregate/grouping.h"
#include "engine/output/grid.h"
#include "engine/output/pieces.h"
#include "engine/output/tabular.h"

namespace sluice::output {
namespace {

using aggregate::Group;
using aggregate::GroupPage;

constexpr std::size_t shortest_bar = 5;
constexpr std::size_t longest_bar = 40;
/// Beside more statistics than this, no room is kept for a bar.
constexpr std::size_t most_stats_with_bar = 2;

/// One `--by` or `--stat`.
struct GroupColumn {
  std::string name;
  bool is_time = false;
  /// It is a path, whose values may be of several types.
  bool is_path = false;
  bool is_average = false;
};

struct GroupColumns {
  std::vector<GroupColumn> by;
  std::vector<GroupColumn> stats;
};

Result<GroupColumns> columns_of(const query::Search& search) {
  using Function = aggregate::StatFunction::Kind;
  const auto grouping = SLUICE_TRY(aggregate::Grouping::parse(search.by, search.stats));
  GroupColumns columns;
  for (std::size_t at = 0; at < grouping.targets.size(); ++at) {
    const filter::Target& target = grouping.targets[at];
    const bool is_time = target.part == filter::Target::Part::Time;
    if (at < search.by.size()) {
      columns.by.push_back({search.by[at], is_time, target.path.has_value()});
      continue;
    }
    const std::size_t stat = at - search.by.size();
    const Function function = grouping.functions[stat].kind;
    const bool picks_one =
        function == Function::Min || function == Function::Max || function == Function::Percentile;
    columns.stats.push_back(
        {search.stats[stat], is_time && picks_one, false, function == Function::Average});
  }
  return columns;
}

/// An average with no more decimals than people read. JSON and CSV have them all.
std::string shortened_average(const std::string& digits) {
  constexpr std::size_t decimals = 4;
  const std::size_t point = digits.find('.');
  if (point == std::string::npos || digits.size() - point <= decimals + 1) return digits;
  double number = 0;
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  // A double would change the digits of a larger one.
  if (parsed.ec != std::errc() || std::abs(number) >= 1e11) return digits;
  return std::abs(number) < 0.1 ? formatted("{:.4g}", number) : formatted("{:.4f}", number);
}

/// A bar of `share` of `width` columns, to an eighth of a column, and never empty.
std::string bar_of(double share, std::size_t width) {
  static constexpr std::array<std::string_view, 8> parts{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths =
      std::max<std::size_t>(static_cast<std::size_t>(share * static_cast<double>(width * 8)), 1);
  std::string bar;
  for (std::size_t whole = 0; whole < eighths / 8; ++whole) bar += "█";
  return bar.append(parts.at(eighths % 8));
}

class GroupTable final : public SummaryRenderer {
 public:
  GroupTable(Terminal screen, GroupColumns columns)
      : screen_(screen),
        columns_(std::move(columns)),
        grid_(screen, headings(columns_),
              columns_.stats.size() > most_stats_with_bar ? 0 : shortest_bar) {}

  Result<> render_groups(const GroupPage& page, std::string& out) override {
    std::vector<Grid::Row> rows;
    rows.reserve(page.groups.size());
    for (const Group& group : page.groups) rows.push_back(row_of(group));
    grid_.fit(rows);
    if (page.first) grid_.heading(out).end();
    for (std::size_t at = 0; at < rows.size(); ++at) {
      ScreenLine line = grid_.row(out, rows[at]);
      // The one group of a summary with no `--by` has nothing to be compared with.
      if (!columns_.by.empty() && line.room() > 1) {
        const double share =
            static_cast<double>(page.groups[at].count) / static_cast<double>(page.largest);
        line.add(bar_of(share, std::min(line.room(), longest_bar)), Ink::Bar);
      }
      line.end();
    }
    if (page.last && page.partial) append_notice(screen_, out, partial_notice);
    return {};
  }

 private:
  static std::vector<Grid::Column> headings(const GroupColumns& columns) {
    std::vector<Grid::Column> all;
    all.reserve(columns.by.size() + 1 + columns.stats.size());
    for (const GroupColumn& column : columns.by)
      all.push_back({column.name, false, column.is_time});
    all.push_back({"COUNT", true});
    for (const GroupColumn& column : columns.stats) all.push_back({column.name, true});
    return all;
  }

  Grid::Row row_of(const Group& group) {
    Grid::Row row;
    for (std::size_t at = 0; at < group.by.size(); ++at)
      row.push_back(cell_of(group.by[at], columns_.by[at]));
    row.push_back({format_count(group.count)});
    for (std::size_t at = 0; at < group.stats.size(); ++at)
      row.push_back(cell_of(group.stats[at], columns_.stats[at]));
    return row;
  }

  Cell cell_of(const std::string& json, const GroupColumn& column) {
    if (column.is_path) return values_.distinct_cell(json);
    Cell cell = table_cell(values_.read(json), column.is_time);
    if (column.is_average) cell.text = shortened_average(cell.text);
    return cell;
  }

  Terminal screen_;
  GroupColumns columns_;
  Grid grid_;
  SummaryValues values_;
};

class GroupJson final : public SummaryRenderer {
 public:
  explicit GroupJson(std::vector<std::string> stats) : stats_(std::move(stats)) {}

  Result<> render_groups(const GroupPage& page, std::string& out) override {
    for (const Group& group : page.groups)
      append_json_line(out, aggregate::to_json(group, page, stats_).text());
    return {};
  }

 private:
  std::vector<std::string> stats_;
};

class GroupCsv final : public SummaryRenderer {
 public:
  GroupCsv(Terminal screen, GroupColumns columns) : screen_(screen), columns_(std::move(columns)) {}

  Result<> render_groups(const GroupPage& page, std::string& out) override {
    for (const Group& group : page.groups) {
      for (std::size_t at = 0; at < group.by.size(); ++at) {
        append_csv_value(screen_, out, values_.read(group.by[at]), columns_.by[at].is_time);
        out += ',';
      }
      out += std::to_string(group.count);
      for (std::size_t at = 0; at < group.stats.size(); ++at) {
        append_csv_value(screen_, out += ',', values_.read(group.stats[at]),
                         columns_.stats[at].is_time);
      }
      out += '\n';
    }
    if (page.last && page.partial)
      out.append(partial_notice).append(columns_.by.size() + columns_.stats.size(), ',') += '\n';
    return {};
  }

 private:
  Terminal screen_;
  GroupColumns columns_;
  SummaryValues values_;
};

}  // namespace

Result<OutputFormat> groups_form(Tabular kind, Terminal screen, const query::Search& search) {
  const GroupColumns columns = SLUICE_TRY(columns_of(search));
  if (kind == Tabular::Json) return form_of<GroupJson>(search.stats);
  if (kind == Tabular::Table) return form_of<GroupTable>(screen, columns);
  std::vector<std::string> names = search.by;
  names.emplace_back("count");
  names.insert(names.end(), search.stats.begin(), search.stats.end());
  return with_csv_heading(form_of<GroupCsv>(screen, columns), screen, names);
}

}  // namespace sluice::output

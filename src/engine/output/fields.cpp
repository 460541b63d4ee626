#include <algorithm>

#include "base/core/strings.h"
#include "base/core/units.h"
#include "base/text/printable.h"
#include "engine/output/grid.h"
#include "engine/output/pieces.h"
#include "engine/output/tabular.h"

namespace sluice::output {
namespace {

using aggregate::FieldList;
using aggregate::FieldProfile;
using aggregate::Occurrences;

/// The columns of a screen that are kept for a field's values.
constexpr std::size_t room_for_values = 24;
/// The most of one value that a screen is shown.
constexpr std::size_t widest_value = 40;

constexpr std::string_view estimate_notice =
    "(N to M) is an estimate: the field has too many values to count each one.";

/// It is rounded down, so "100%" means every record.
std::string percentage(std::uint64_t part, std::uint64_t whole) {
  if (part >= whole) return "100%";
  const std::uint64_t thousandths = part * 1000 / whole;
  return thousandths == 0 ? "<0.1%" : formatted("{}.{}%", thousandths / 10, thousandths % 10);
}

class FieldTable final : public SummaryRenderer {
 public:
  explicit FieldTable(Terminal screen) : screen_(screen) {}

  Result<> render_fields(const FieldList& list, std::string& out) override {
    std::vector<Grid::Row> rows;
    rows.reserve(list.fields.size());
    for (const FieldProfile& field : list.fields) rows.push_back(row_of(field, list.records));
    Grid grid(screen_, {{"FIELD"}, {"TYPES"}, {"PRESENT", true}, {"DISTINCT", true}},
              room_for_values);
    grid.fit(rows);
    ScreenLine heading = grid.heading(out);
    heading.add("COMMONEST VALUES");
    heading.end();
    for (std::size_t at = 0; at < rows.size(); ++at) {
      ScreenLine line = grid.row(out, rows[at]);
      if (line.room() > 0) add_values(line, list.fields[at]);
      line.end();
    }
    const auto estimated = [](const FieldProfile& field) {
      return field.error > 0 && !field.top.empty();
    };
    if (std::ranges::any_of(list.fields, estimated)) append_notice(screen_, out, estimate_notice);
    if (list.partial) append_notice(screen_, out, partial_notice);
    return {};
  }

 private:
  static Grid::Row row_of(const FieldProfile& field, std::uint64_t records) {
    std::vector<std::string> types;
    types.reserve(field.types.size());
    for (const Occurrences& type : field.types) types.push_back(type.text);
    std::string distinct = "many";
    // An array or an object has no values that are counted.
    if (field.distinct) distinct = *field.distinct == 0 ? "" : format_count(*field.distinct);
    return {Cell{field.path}, Cell{join(types, ", ")}, Cell{percentage(field.count, records)},
            Cell{distinct}};
  }

  /// Adds as many values as fit with their counts. A value gives way to its count.
  void add_values(ScreenLine& line, const FieldProfile& field) {
    constexpr std::string_view more = ", …";
    constexpr std::size_t more_width = 3;
    const std::size_t most = screen_.width > 0 ? widest_value : ScreenLine::unlimited;
    if (field.top.empty() && !field.distinct && field.example) {
      line.add("such as ", Ink::Faint);
      line.add(values_.distinct_cell(*field.example).text, Ink::Plain, most);
    }
    for (const Occurrences& value : field.top) {
      const Cell cell = values_.distinct_cell(value.text);
      std::string count = " (" + format_count(value.count);
      if (field.error > 0) count += " to " + format_count(value.count + field.error);
      count += ')';
      const std::size_t after = count.size() + (&value == &field.top.back() ? 0 : more_width);
      if (&value != &field.top.front()) {
        const std::size_t width = std::min(text::display_width(cell.text), most);
        const bool fits = 2 + width + after <= line.room();
        line.add(fits ? ", " : more, Ink::Faint);
        if (!fits) return;
      }
      line.add(cell.text, cell.ink, std::min(most, line.room() - std::min(line.room(), after)));
      line.add(count, Ink::Faint);
    }
  }

  Terminal screen_;
  SummaryValues values_;
};

class FieldJson final : public SummaryRenderer {
 public:
  Result<> render_fields(const FieldList& list, std::string& out) override {
    for (const FieldProfile& field : list.fields)
      append_json_line(out, aggregate::to_json(field, list).text());
    return {};
  }
};

/// The members of a field's JSON, which are also the columns of its CSV.
const std::vector<std::string>& field_members() {
  static const std::vector<std::string> names{"path",     "count", "records", "types",
                                              "distinct", "top",   "error",   "example"};
  return names;
}

class FieldCsv final : public SummaryRenderer {
 public:
  explicit FieldCsv(Terminal screen) : screen_(screen) {}

  Result<> render_fields(const FieldList& list, std::string& out) override {
    for (const FieldProfile& field : list.fields) {
      const json::Object object = aggregate::to_json(field, list);
      const std::optional<json::Node> root = SLUICE_TRY(parser_.parse(object.text()));
      if (!root) return fail(Fault::Corrupt, "a field's description is not JSON");
      for (const std::string& name : field_members()) {
        for (const json::Node member : root->children()) {
          if (member.name().text() == name)
            append_csv_value(screen_, out, {member.kind(), member.text()}, false);
        }
        out += &name == &field_members().back() ? '\n' : ',';
      }
    }
    if (list.partial) out.append(partial_notice).append(field_members().size() - 1, ',') += '\n';
    return {};
  }

 private:
  Terminal screen_;
  json::Parser parser_;
};

}  // namespace

OutputFormat fields_form(Tabular kind, Terminal screen) {
  if (kind == Tabular::Json) return form_of<FieldJson>();
  if (kind == Tabular::Table) return form_of<FieldTable>(screen);
  return with_csv_heading(form_of<FieldCsv>(screen), screen, field_members());
}

}  // namespace sluice::output

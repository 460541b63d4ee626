#include <algorithm>
#include <atomic>

#include "base/json/path/syntax.h"
#include "base/json/write.h"
#include "base/text/printable.h"
#include "engine/output/cell.h"
#include "engine/output/pieces.h"
#include "engine/output/tabular.h"

namespace sluice::output {
namespace {

using filter::Target;
using filter::TargetValue;

/// Each target can repeat a whole record, so their number bounds a read's memory.
constexpr std::size_t most_selected = 32;

/// The targets, which all of a read's renderers share.
struct Selection {
  explicit Selection(std::vector<Target> all) : targets(std::move(all)), found(targets.size()) {}

  const std::vector<Target> targets;
  /// For each target, whether a record that was rendered had it.
  std::vector<std::atomic<bool>> found;
};

using SelectionPtr = std::shared_ptr<Selection>;

/// Gives one value for each target of a record: null if it is missing, and an array for a path that
/// can have many results or for a header that repeats.
class SelectedValues {
 public:
  explicit SelectedValues(SelectionPtr selection)
      : selection_(std::move(selection)), reader_(selection_->targets) {}

  [[nodiscard]] const std::vector<Target>& targets() const { return selection_->targets; }

  Result<> load(record::RecordView& record) { return reader_.load(record); }

  /// The view ends with the next call.
  TargetValue value(std::size_t index) {
    const auto values = reader_.values(index);
    if (values.empty()) return {};
    // Looking first keeps the workers from fighting over the flag.
    std::atomic<bool>& found = selection_->found[index];
    if (!found.load(std::memory_order_relaxed)) found = true;
    const auto& path = targets()[index].path;
    if (values.size() == 1 && !(path && path->syntax().query.is_list())) return values.front();
    list_.clear();
    for (const TargetValue each : values)
      filter::append_json(list_ += list_.empty() ? '[' : ',', each);
    return {json::Kind::Array, list_ += ']'};
  }

 private:
  SelectionPtr selection_;
  filter::TargetReader reader_;
  std::string list_;
};

class SelectJson final : public scan::Renderer {
 public:
  explicit SelectJson(SelectionPtr selection) : values_(std::move(selection)) {}

  Result<> render(record::RecordView& record, std::string& out) override {
    SLUICE_TRY(values_.load(record));
    object_.clear();
    for (std::size_t at = 0; at < values_.targets().size(); ++at) {
      json::append_string(object_ += at == 0 ? '{' : ',', values_.targets()[at].text);
      filter::append_json(object_ += ':', values_.value(at));
    }
    append_json_line(out, object_ += '}');
    return {};
  }

 private:
  SelectedValues values_;
  std::string object_;
};

class SelectCsv final : public scan::Renderer {
 public:
  SelectCsv(Terminal screen, SelectionPtr selection)
      : screen_(screen), values_(std::move(selection)) {}

  Result<> render(record::RecordView& record, std::string& out) override {
    SLUICE_TRY(values_.load(record));
    for (std::size_t at = 0; at < values_.targets().size(); ++at) {
      if (at > 0) out += ',';
      append_csv_value(screen_, out, values_.value(at),
                       values_.targets()[at].part == Target::Part::Time);
    }
    out += '\n';
    return {};
  }

 private:
  Terminal screen_;
  SelectedValues values_;
};

/// Where the columns of a table of targets lie. Rows are printed as they come, so it cannot depend
/// on them: what is not of a known size shares the screen equally.
class SelectLayout {
 public:
  SelectLayout(Terminal screen, const std::vector<Target>& targets) : screen_(screen) {
    constexpr std::size_t narrowest = 6;
    constexpr std::size_t in_a_pipe = 20;
    // A UUID fits.
    constexpr std::size_t widest = 36;
    std::size_t taken = column_gap * (targets.size() - 1);
    for (const Target& target : targets) taken += widths_.emplace_back(known_width(target));
    const auto sharing = static_cast<std::size_t>(std::ranges::count(widths_, std::size_t{0}));
    const std::size_t left = screen.width - std::min(screen.width, taken);
    share_ = std::max(left / std::max<std::size_t>(sharing, 1), narrowest);
    const std::size_t shared = screen.width == 0 ? in_a_pipe : std::min(share_, widest);
    for (std::size_t at = 0; at < targets.size(); ++at) {
      if (widths_[at] == 0) widths_[at] = shared;
      if (screen.width == 0)
        widths_[at] = std::max(widths_[at], text::display_width(targets[at].text));
    }
  }

  /// Adds the cell of the column with this index. The last one may have the rest of the line.
  void add(ScreenLine& line, std::size_t index, const Cell& cell) const {
    std::size_t most = screen_.terminal ? widest_cell : ScreenLine::unlimited;
    if (screen_.width > 0 && index + 1 < widths_.size()) most = std::max(widths_[index], share_);
    const std::size_t edge = line.used() + widths_[index];
    line.add(cell.text, cell.ink, most);
    line.next_column(edge);
  }

 private:
  /// 0 for a target whose values may have any size.
  static std::size_t known_width(const Target& target) {
    switch (target.part) {
      case Target::Part::Partition:
      case Target::Part::Schema:
        return target.text.size();
      case Target::Part::Offset:
        return 10;
      case Target::Part::Time:
        return 24;
      default:
        return 0;
    }
  }

  Terminal screen_;
  std::vector<std::size_t> widths_;
  /// The most that a cell of no known size may take.
  std::size_t share_ = 0;
};

class SelectTable final : public scan::Renderer {
 public:
  SelectTable(Terminal screen, SelectLayout layout, SelectionPtr selection)
      : screen_(screen), layout_(std::move(layout)), values_(std::move(selection)) {}

  Result<> render(record::RecordView& record, std::string& out) override {
    SLUICE_TRY(values_.load(record));
    cells_.clear();
    for (std::size_t at = 0; at < values_.targets().size(); ++at) {
      const bool is_time = values_.targets()[at].part == Target::Part::Time;
      cells_.push_back(table_cell(values_.value(at), is_time));
    }
    ScreenLine line(screen_, out);
    for (std::size_t at = 0; at < cells_.size(); ++at) {
      SLUICE_TRY(mark(cells_[at], values_.targets()[at], record));
      layout_.add(line, at, cells_[at]);
    }
    line.end();
    return {};
  }

 private:
  /// Keeps a key or value that could not be read from passing for one that lacks the field.
  static Result<> mark(Cell& cell, const Target& target, record::RecordView& record) {
    if (target.part != Target::Part::Key && target.part != Target::Part::Value) return {};
    const bool is_null = cell.ink == Ink::Faint;
    if (target.path && !is_null) return {};
    record::Payload& payload = target.part == Target::Part::Key ? record.key() : record.value();
    if (SLUICE_TRY(is_undecoded(payload))) {
      cell = {std::string(undecoded_label) + (is_null ? "" : " " + cell.text), Ink::Warning};
    } else if (target.path && payload.bytes() && !SLUICE_TRY(payload.json())) {
      cell = {"<not JSON>", Ink::Warning};
    }
    return {};
  }

  Terminal screen_;
  SelectLayout layout_;
  SelectedValues values_;
  std::vector<Cell> cells_;
};

Result<std::vector<Target>> parse_selected(const std::vector<std::string>& texts) {
  if (texts.size() > most_selected) {
    const Error error{Fault::Invalid, formatted("--select: the most is {} targets", most_selected)};
    return fail(error.with(ErrorField::Member, "select"));
  }
  std::vector<Target> targets;
  for (const std::string& each : texts) {
    Result<Target> target = Target::parse(each);
    if (target && std::ranges::contains(targets, target->text, &Target::text))
      target = fail(Fault::Invalid, "it repeats an earlier one");
    if (!target) {
      return fail(target.error()
                      .within(formatted("--select {}", targets.size() + 1))
                      .with(ErrorField::Member, formatted("select[{}]", targets.size())));
    }
    targets.push_back(*std::move(target));
  }
  return targets;
}

OutputFormat form_of_selection(Tabular kind, Terminal screen, const SelectionPtr& selection) {
  if (kind == Tabular::Json) return form_of<SelectJson>(selection);
  std::vector<std::string> names;
  for (const Target& target : selection->targets) names.push_back(target.text);
  if (kind == Tabular::Csv)
    return with_csv_heading(form_of<SelectCsv>(screen, selection), screen, names);

  const SelectLayout layout(screen, selection->targets);
  OutputFormat form = form_of<SelectTable>(screen, layout, selection);
  ScreenLine heading(screen, form.heading);
  for (std::size_t at = 0; at < names.size(); ++at) layout.add(heading, at, {names[at]});
  heading.end();
  return form;
}

}  // namespace

Result<OutputFormat> select_form(Tabular kind, Terminal screen,
                                 const std::vector<std::string>& targets) {
  const auto selection = std::make_shared<Selection>(SLUICE_TRY(parse_selected(targets)));
  OutputFormat form = form_of_selection(kind, screen, selection);
  form.blank_columns = [selection] {
    std::vector<std::int64_t> blank;
    for (std::size_t at = 0; at < selection->found.size(); ++at) {
      if (!selection->found[at]) blank.push_back(static_cast<std::int64_t>(at));
    }
    return blank;
  };
  return form;
}

}  // namespace sluice::output

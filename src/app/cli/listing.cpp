#include "app/cli/listing.h"

#include <algorithm>

#include "app/cli/terminal.h"
#include "base/core/strings.h"
#include "base/json/write.h"
#include "base/text/printable.h"

namespace sluice::cli {
namespace {

std::string text_of(const Listing::Cell& cell) {
  if (const auto* text = std::get_if<Listing::Text>(&cell)) return text->value_or("-");
  const auto& number = std::get<Listing::Number>(cell);
  return number ? std::to_string(*number) : "-";
}

}  // namespace

void ListingFlag::declare(Command& command) {
  command.option("--output", output, "FORMAT",
                 "table (the default on a terminal) or json (one object a line)");
}

Result<ListingFormat> ListingFlag::resolve() const {
  if (!output) return is_terminal(StandardStream::Out) ? ListingFormat::Table : ListingFormat::Json;
  if (output == "table") return ListingFormat::Table;
  if (output == "json") return ListingFormat::Json;
  return fail(Fault::Invalid, "--output takes table or json");
}

std::string Listing::table() const {
  std::vector<std::vector<std::string>> lines(1);
  for (const std::string_view column : columns_) lines[0].push_back(ascii_upper(column));
  for (const auto& row : rows_) {
    std::ranges::transform(row, std::back_inserter(lines.emplace_back()), text_of);
  }
  std::vector<std::size_t> widths(columns_.size());
  for (const auto& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      widths[i] = std::max(widths[i], text::display_width(line[i]));
    }
  }
  std::string out;
  for (const auto& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::size_t padding = widths[i] - text::display_width(line[i]);
      const bool numeric = !rows_.empty() && std::holds_alternative<Number>(rows_[0][i]);
      if (numeric) out.append(padding, ' ');
      text::append_printable(out, line[i]);
      if (i + 1 < line.size()) out.append(2 + (numeric ? 0 : padding), ' ');
    }
    out += '\n';
  }
  return out;
}

std::string Listing::json_lines() const {
  std::string out;
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      out += i == 0 ? '{' : ',';
      json::append_string(out, columns_[i]);
      out += ':';
      if (std::visit([](const auto& value) { return !value; }, row[i])) {
        out += "null";
      } else if (std::holds_alternative<Text>(row[i])) {
        json::append_string(out, text_of(row[i]));
      } else {
        out += text_of(row[i]);
      }
    }
    out += "}\n";
  }
  return out;
}

Result<int> Listing::print(ListingFormat format) const {
  return print_listing(format == ListingFormat::Table ? table() : json_lines());
}

Result<int> print_listing(std::string_view text) {
  SLUICE_TRY(print_answer(text));
  return status_done;
}

}  // namespace sluice::cli

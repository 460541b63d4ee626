#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "app/cli/command.h"
#include "sluice/result.h"

namespace sluice::cli {

enum class ListingFormat { Table, Json };

/// The `--output` flag of a command that prints a listing.
struct ListingFlag {
  std::optional<std::string> output;

  void declare(Command& command);

  /// By default, a table on a terminal and JSON Lines elsewhere.
  [[nodiscard]] Result<ListingFormat> resolve() const;
};

/// Rows of named cells, which a command prints as a table or as JSON Lines. Text may be any bytes.
class Listing {
 public:
  using Number = std::optional<std::int64_t>;
  using Text = std::optional<std::string>;
  using Cell = std::variant<Number, Text>;

  /// `columns` are the JSON names. The table shows them in capitals.
  explicit Listing(std::vector<std::string_view> columns) : columns_(std::move(columns)) {}

  /// One cell for each column. An empty one is null in JSON and a dash in the table.
  void add(std::vector<Cell> row) { rows_.push_back(std::move(row)); }

  /// Writes the rows to standard output, and gives the exit status.
  [[nodiscard]] Result<int> print(ListingFormat format) const;

  [[nodiscard]] std::string table() const;

 private:
  [[nodiscard]] std::string json_lines() const;

  std::vector<std::string_view> columns_;
  std::vector<std::vector<Cell>> rows_;
};

/// Writes to standard output and gives the exit status. A closed pipe is no failure.
Result<int> print_listing(std::string_view text);

}  // namespace sluice::cli

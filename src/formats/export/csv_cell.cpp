#include "formats/export/csv_cell.h"

#include <algorithm>

#include "base/core/strings.h"

namespace sluice::exports {

bool needs_formula_guard(std::string_view cell) {
  // Text that only looks guarded is guarded too, so that taking the guard off is always right.
  cell.remove_prefix(std::min(cell.find_first_not_of('\''), cell.size()));
  if (cell.starts_with(binary_cell_mark)) return true;
  // A spreadsheet runs a cell that starts with one of these, even after white space. A negative
  // number is the one harmless case.
  if (cell.starts_with('\t') || cell.starts_with('\r')) return true;
  cell = trim(cell);
  const bool negative_number = cell.size() > 1 && cell.starts_with('-') &&
                               cell.find_first_not_of("0123456789.", 1) == std::string_view::npos;
  // The last four are the full-width forms, which East Asian editions accept.
  constexpr std::string_view starts[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
  return !negative_number &&
         std::ranges::any_of(starts, [&](auto start) { return cell.starts_with(start); });
}

}  // namespace sluice::exports

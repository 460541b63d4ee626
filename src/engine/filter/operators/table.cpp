#include <vector>

#include "engine/filter/operators/operator.h"

/// Declares an `Operator` constant that another file defines, and adds it to `table`.
#define SLUICE_OPERATOR(constant) \
  extern const Operator constant; \
  table.push_back(&(constant))

namespace sluice::filter {

// In an unnamed namespace, the declarations would name constants of that namespace.
static std::vector<const Operator*> make_operator_table() {
  std::vector<const Operator*> table;
  SLUICE_OPERATOR(equal_operator);
  SLUICE_OPERATOR(not_equal_operator);
  SLUICE_OPERATOR(contains_operator);
  SLUICE_OPERATOR(matches_operator);
  SLUICE_OPERATOR(greater_operator);
  SLUICE_OPERATOR(at_least_operator);
  SLUICE_OPERATOR(less_operator);
  SLUICE_OPERATOR(at_most_operator);
  SLUICE_OPERATOR(exists_operator);
  SLUICE_OPERATOR(missing_operator);
  return table;
}

std::span<const Operator* const> all_operators() {
  static const std::vector<const Operator*> table = make_operator_table();
  return table;
}

const Operator* find_operator(std::string_view spelling) {
  if (spelling.empty()) return nullptr;
  for (const Operator* const op : all_operators()) {
    if (op->name == spelling || op->alias == spelling) return op;
  }
  return nullptr;
}

}  // namespace sluice::filter

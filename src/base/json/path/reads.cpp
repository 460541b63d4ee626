#include <string>
#include <variant>
#include <vector>

#include "base/json/path.h"
#include "base/json/path/syntax.h"

namespace sluice::json::path {
namespace {

/// Adds to a projection what queries can read. A query that starts at the root keeps its leading
/// names, and everything below the last of them. So a relative query adds nothing unless `@` is the
/// root, which `at_root` says.
class Reads {
 public:
  explicit Reads(Projection& projection) : projection_(projection) {}

  void add(const Query& query, bool at_root, bool reads_selected = true) {
    at_root = at_root || query.absolute;
    std::vector<std::string> names;
    bool narrowing = at_root;
    for (const Segment& segment : query.segments) {
      const Selector& first = segment.selectors.front();
      const bool alone = narrowing && !segment.descendant && segment.selectors.size() == 1;
      const auto* const name = alone ? std::get_if<Name>(&first) : nullptr;
      const auto* const filter = alone ? std::get_if<FilterSelector>(&first) : nullptr;
      // Jayway's filter stays on an object, and an array is kept whole in any case.
      const bool tests_root = filter != nullptr && filter->jayway && names.empty();
      if (name != nullptr) names.push_back(name->text);
      narrowing = name != nullptr || tests_root;
      for (const Selector& selector : segment.selectors) {
        if (const auto* each = std::get_if<FilterSelector>(&selector)) add(*each->test, tests_root);
      }
    }
    const bool selects_root = narrowing && names.empty();
    if (at_root && (!selects_root || reads_selected || query.function)) projection_.keep(names);
  }

 private:
  void add(const Expression& expression, bool at_root) {
    const auto& form = expression.form;
    if (const auto* comparison = std::get_if<ComparisonTest>(&form)) {
      add(comparison->left, at_root);
      add(comparison->right, at_root);
    } else if (const auto* test = std::get_if<PatternTest>(&form)) {
      add(test->subject, at_root);
      add(test->pattern, at_root);
    } else if (const auto* exists = std::get_if<Exists>(&form)) {
      add(exists->query, at_root, /*reads_selected=*/false);
    } else if (const auto* negated = std::get_if<Not>(&form)) {
      add(*negated->operand, at_root);
    } else {
      const auto* const all = std::get_if<And>(&form);
      for (const auto& each : all != nullptr ? all->operands : std::get<Or>(form).operands) {
        add(each, at_root);
      }
    }
  }

  void add(const Operand& operand, bool at_root) {
    if (const auto* query = std::get_if<Query>(&operand.form)) add(*query, at_root);
    if (const auto* call = std::get_if<FunctionCall>(&operand.form)) add(*call->argument, at_root);
  }

  Projection& projection_;
};

}  // namespace
}  // namespace sluice::json::path

void sluice::json::Path::add_reads(Projection& projection, bool reads_selected) const {
  path::Reads(projection).add(syntax_->query, /*at_root=*/true, reads_selected);
}

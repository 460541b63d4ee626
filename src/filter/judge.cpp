#include "filter/judge.h"

#include <optional>
#include <span>

#include "base/strings.h"
#include "filter/escapes.h"
#include "json/write.h"
#include "text/utf8.h"

namespace sluice::filter {

using Subject = Test::Subject;

Result<bool> Judge::passes(const Test& test, record::Record& record) {
  return SLUICE_TRY(in_subject(test, record)) != (test.comparison.op() == Operator::Missing);
}

Result<bool> Judge::in_subject(const Test& test, record::Record& record) {
  if (test.subject == Subject::Header) return in_headers(test, record);
  if (test.subject == Subject::Key) return in_field(test, record.key(), projections_.key);
  Result<bool> in_value = in_field(test, record.value(), projections_.value);
  if (test.subject != Subject::Anywhere || in_value.value_or(true)) return in_value;
  return SLUICE_TRY(in_field(test, record.key(), projections_.key)) ||
         SLUICE_TRY(in_headers(test, record));
}

Result<bool> Judge::in_field(const Test& test, record::Field& field,
                             const record::ProjectionPtr& projection) {
  if (!field.traits().projects || (!test.path && test.hints.empty())) {
    return test.path ? in_document(test, SLUICE_TRY(field.json()))
                     : in_content(test.comparison, field);
  }
  SLUICE_TRY(field.skim(projection));
  if (const serde::Compiled* const schema = field.schema()) {
    const Hint* const hint = hints_.choose(test, *schema);
    if (hint != nullptr && !hint->search.found_in(*field.bytes())) return false;
  }
  if (!test.path) return in_content(test.comparison, field);
  if (const std::string_view part = field.part(); !part.empty()) {
    const Result<bool> found = verdicts_.recall(test, part, [&]() -> Result<bool> {
      return in_document(test, SLUICE_TRY(field.part_json()));
    });
    // Budgets grow with the document, so only the whole one can be past a limit.
    if (found) return *found;
  }
  return in_document(test, SLUICE_TRY(field.json()));
}

Result<bool> Judge::in_content(const Comparison& comparison, record::Field& field) {
  const Operator op = comparison.op();
  if (op == Operator::Exists || op == Operator::Missing) return field.bytes().has_value();
  const record::Content& content = *SLUICE_TRY(field.decode());
  if (!content.text) return false;
  text::RegexBudget budget(content.text->size());
  const bool as_shown = SLUICE_TRY(in_text(comparison, *content.text, budget));
  if (field.traits().escapes && !as_shown && content.text->contains('\\') &&
      (op == Operator::Contains || op == Operator::Matches)) {
    return comparison.holds(text::as_utf8(*field.bytes(), repaired_), budget);
  }

  // A document that is just a string, as many Avro keys are, also reads without its quotes.
  if (!field.traits().documents || content.fell_back || !content.text->starts_with('"') ||
      as_shown == (op != Operator::NotEqual)) {
    return as_shown;
  }
  const std::optional<json::Node> root = SLUICE_TRY(field.json());
  return root ? comparison.holds(root->text(), budget) : as_shown;
}

Result<bool> Judge::in_document(const Test& test, std::optional<json::Node> root) {
  if (!root) return false;
  if (test.subject != Subject::Document) return in_nodes(test.comparison, *test.path, *root);
  if (!root->is_container()) return false;
  return test.path->selects_any(*root, path_scratch_);
}

Result<bool> Judge::in_nodes(const Comparison& comparison, const json::Path& path,
                             json::Node root) {
  const bool needs_text = comparison.op() != Operator::Exists &&
                          comparison.op() != Operator::Missing && !comparison.compares_numbers();
  text::RegexBudget budget(root.text().size());
  Result<bool> outcome = false;
  const auto decides = [&](json::Node node) {
    if (node.kind() == json::Kind::Null) return false;
    if (node.is_container() && needs_text) {
      compact_.clear();
      json::append_compact(compact_, node);
      outcome = in_text(comparison, compact_, budget);
    } else {
      outcome = comparison.holds(node.text(), budget);
    }
    return outcome.value_or(true);
  };
  SLUICE_TRY(path.any_of(root, path_scratch_, decides));
  return outcome;
}

Result<bool> Judge::in_headers(const Test& test, record::Record& record) {
  const std::span<const wire::RawHeader> headers = SLUICE_TRY(record.headers());
  std::size_t size = 0;
  for (const auto& [name, value] : headers) size += name.size() + value.value_or("").size();
  text::RegexBudget budget(size);
  const auto in_bytes = [&](Bytes bytes) {
    return in_text(test.comparison, text::as_utf8(bytes, repaired_), budget);
  };

  const bool anywhere = test.subject == Subject::Anywhere;
  for (const auto& [name, value] : headers) {
    if (anywhere && SLUICE_TRY(in_bytes(name))) return true;
    if (value && (anywhere || name == test.name) && SLUICE_TRY(in_bytes(*value))) return true;
  }
  return false;
}

/// A whole text has two readings: as it is stored and, when it is JSON, without its escapes.
Result<bool> Judge::in_text(const Comparison& comparison, std::string_view text,
                            text::RegexBudget& budget) {
  if (comparison.compares_numbers()) return comparison.holds(trim(text), budget);

  // A search is settled by either reading that finds, and `!=` by either that is equal.
  const bool settling = comparison.op() != Operator::NotEqual;
  const bool as_stored = SLUICE_TRY(comparison.holds(text, budget));
  if (as_stored == settling || !text.contains('\\')) return as_stored;

  unescape(text, unescaped_);
  Result<bool> unescaped = comparison.holds(unescaped_, budget);
  // Parsing comes last, as it is only needed when the readings differ.
  if (unescaped == as_stored || !SLUICE_TRY(parser_.parse(text))) return as_stored;
  return unescaped;
}

}  // namespace sluice::filter

#include "engine/filter/predicate_evaluator.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "base/core/strings.h"
#include "base/json/number.h"
#include "base/json/parser.h"
#include "base/json/path/syntax.h"
#include "base/json/write.h"
#include "base/text/utf8.h"
#include "formats/serde/built_in.h"

namespace sluice::filter {
namespace {

/// Whether a key or value that spells a number is one, and not text that happens to be digits.
bool may_be_number(const record::DecodedText& content) {
  return !serde::never_shows_numbers(content.serde);
}

}  // namespace

bool leads_into_string(const json::Path& path, json::Node node) {
  for (const json::path::Segment& segment : path.syntax().query.segments) {
    if (node.kind() == json::Kind::String) return json::starts_like_container(node.text());
    const auto* const name = std::get_if<json::path::Name>(&segment.selectors.front());
    if (name == nullptr || segment.descendant || node.kind() != json::Kind::Object) return false;
    const json::Children members = node.children();
    const auto member = std::ranges::find(members.begin(), members.end(), name->text,
                                          [](json::Node each) { return each.name().text(); });
    if (member == members.end()) return false;
    node = *member;
  }
  return false;
}

using Subject = Predicate::Subject;

Result<bool> PredicateEvaluator::passes(const Predicate& test, record::RecordView& record) {
  return SLUICE_TRY(in_subject(test, record)) != test.comparison.inverted;
}

Result<bool> PredicateEvaluator::in_subject(const Predicate& test, record::RecordView& record) {
  if (test.subject == Subject::Header) return in_headers(test, record);
  if (test.subject == Subject::Key) return in_field(test, record.key(), projections_.key);
  Result<bool> in_value = in_field(test, record.value(), projections_.value);
  if (test.subject != Subject::Anywhere || in_value.value_or(true)) return in_value;
  return SLUICE_TRY(in_field(test, record.key(), projections_.key)) ||
         SLUICE_TRY(in_headers(test, record));
}

Result<bool> PredicateEvaluator::in_field(const Predicate& test, record::Payload& field,
                                          const record::ProjectionPtr& projection) {
  if (!test.path && (!field.traits().projects || test.literals.empty()))
    return in_content(test.comparison, field);
  const auto in_part = [&]() -> Result<bool> {
    return in_root(test, field, SLUICE_TRY(field.json(projection, record::Payload::For::Filter)));
  };
  // Budgets grow with the document, so only the whole one can be past a limit.
  const auto or_in_whole = [&](const Result<bool>& found) -> Result<bool> {
    return found ? *found : in_root(test, field, SLUICE_TRY(field.json()));
  };
  if (!field.traits().projects) return or_in_whole(in_part());
  SLUICE_TRY(field.skim(projection));
  if (const serde::CompiledSchema* const schema = field.schema()) {
    const RequiredLiteral* const literal = literals_.choose(test, *schema);
    if (literal != nullptr && !batch_.may_hold(*field.bytes(), literal->search)) return false;
  }
  if (!test.path) return in_content(test.comparison, field);
  const std::string_view part = field.part();
  if (part.empty()) return or_in_whole(in_part());
  return or_in_whole(verdicts_.recall(test, part, [&]() -> Result<bool> {
    const auto root = SLUICE_TRY(field.json(projection, record::Payload::For::Filter));
    return root ? in_document(test, *root) : false;
  }));
}

Result<bool> PredicateEvaluator::in_root(const Predicate& test, const record::Payload& field,
                                         std::optional<json::Node> root) {
  if ((!root || root->kind() == json::Kind::String) && test.subject != Subject::Key &&
      field.bytes()) [[unlikely]]
    met_broken_json_ = met_broken_json_ || field.bytes()->contains('{');
  return root ? in_document(test, *root) : false;
}

Result<bool> PredicateEvaluator::in_content(const Comparison& comparison, record::Payload& field) {
  if (comparison.tests_presence) return field.bytes().has_value();
  const record::DecodedText& content = *SLUICE_TRY(field.decode());
  if (!content.text) return false;
  text::RegexBudget budget(content.text->size());
  if (comparison.holds_for_number && may_be_number(content) && json::spells_number(*content.text))
    return comparison.holds_for_number(*content.text, budget);
  const bool as_shown = SLUICE_TRY(in_text(comparison, *content.text, budget));
  if (field.traits().escapes && !as_shown && content.text->contains('\\') && comparison.find) {
    return comparison.holds(text::as_utf8(*field.bytes(), repaired_), budget);
  }

  // A document that is just a string, as many Avro keys are, also reads without its quotes.
  if (!field.traits().documents || content.fell_back || !content.text->starts_with('"') ||
      as_shown != comparison.needs_every_reading) {
    return as_shown;
  }
  const std::optional<json::Node> root = SLUICE_TRY(field.json());
  return root ? in_string(comparison, root->text(), budget) : as_shown;
}

Result<bool> PredicateEvaluator::in_document(const Predicate& test, json::Node root) {
  if (test.subject != Subject::Key && test.path->syntax().query.segments.size() > 1 &&
      root.text().contains("\\\"") && leads_into_string(*test.path, root)) [[unlikely]]
    met_broken_json_ = true;
  if (test.subject != Subject::Document) return in_nodes(test.comparison, *test.path, root);
  if (!root.is_container()) return false;
  return test.path->selects_any(root, path_scratch_);
}

Result<bool> PredicateEvaluator::in_nodes(const Comparison& comparison, const json::Path& path,
                                          json::Node root) {
  const bool needs_text = !comparison.tests_presence && !comparison.holds_for_number;
  text::RegexBudget budget(root.text().size());
  Result<bool> outcome = false;
  const auto decides = [&](json::Node node) {
    if (node.kind() == json::Kind::Null) return false;
    if (node.is_container() && needs_text) {
      compact_.clear();
      json::append_compact(compact_, node);
      outcome = in_string(comparison, compact_, budget);
    } else if (node.kind() == json::Kind::String && needs_text) {
      outcome = in_string(comparison, node.text(), budget);
    } else if (node.kind() == json::Kind::Number && comparison.holds_for_number) {
      outcome = comparison.holds_for_number(node.text(), budget);
    } else {
      outcome = comparison.holds(node.text(), budget);
    }
    return outcome.value_or(true);
  };
  SLUICE_TRY(path.any_of(root, path_scratch_, decides));
  return outcome;
}

Result<bool> PredicateEvaluator::in_headers(const Predicate& test, record::RecordView& record) {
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

/// A whole key, value or header may have white space around the number that it spells.
Result<bool> PredicateEvaluator::in_text(const Comparison& comparison, std::string_view text,
                                         text::RegexBudget& budget) {
  return in_string(comparison, comparison.trims ? trim(text) : text, budget);
}

/// A text is read as it is, and then with each level of its JSON escapes decoded.
Result<bool> PredicateEvaluator::in_string(const Comparison& comparison, std::string_view text,
                                           text::RegexBudget& budget) {
  // A search is settled by any reading that finds, and `!=` by any that is equal.
  const bool settling = !comparison.needs_every_reading;
  if (SLUICE_TRY(comparison.holds(text, budget)) == settling) return settling;
  for (readings_.start(text); readings_.next();) {
    if (SLUICE_TRY(comparison.holds(readings_.text(), budget)) == settling) return settling;
  }
  return !settling;
}

}  // namespace sluice::filter

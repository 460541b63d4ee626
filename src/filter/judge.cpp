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
  if (test.subject == Subject::Anywhere) {
    return SLUICE_TRY(in_field(test, record.value())) || SLUICE_TRY(in_field(test, record.key())) ||
           SLUICE_TRY(in_headers(test, record));
  }
  return in_field(test, test.subject == Subject::Key ? record.key() : record.value());
}

Result<bool> Judge::in_field(const Test& test, record::Field& field) {
  if (test.path) {
    return test.subject == Subject::Document ? selects(*test.path, field)
                                             : in_nodes(test.comparison, *test.path, field);
  }
  const Operator op = test.comparison.op();
  if (op == Operator::Exists || op == Operator::Missing) return field.bytes().has_value();
  const std::optional<std::string_view> text = SLUICE_TRY(field.decode())->text;
  if (!text) return false;
  text::RegexBudget budget(text->size());
  return in_text(test.comparison, *text, budget);
}

Result<bool> Judge::selects(const json::Path& path, record::Field& field) {
  const std::optional<json::Node> root = SLUICE_TRY(field.json());
  if (!root || !root->is_container()) return false;
  return path.selects_any(*root, path_scratch_);
}

Result<bool> Judge::in_nodes(const Comparison& comparison, const json::Path& path,
                             record::Field& field) {
  const std::optional<json::Node> root = SLUICE_TRY(field.json());
  if (!root) return false;

  const bool needs_text = comparison.op() != Operator::Exists &&
                          comparison.op() != Operator::Missing && !comparison.compares_numbers();
  text::RegexBudget budget(root->text().size());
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
  SLUICE_TRY(path.any_of(*root, path_scratch_, decides));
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

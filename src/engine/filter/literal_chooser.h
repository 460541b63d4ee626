#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "engine/filter/predicate.h"
#include "formats/serde/schema_serde.h"

namespace sluice::filter {

/// The required literals of `test`, best first. There may be none.
std::vector<RequiredLiteral> literals_of(const Predicate& test);

/// Picks, for a predicate and a schema, a required literal that the schema's own names and symbols
/// cannot supply, and remembers the choice. The predicates have to outlive it. For one thread.
class LiteralChooser {
 public:
  /// The best literal that bytes of `schema` have to contain to pass `test`, or null.
  const RequiredLiteral* choose(const Predicate& test, const serde::CompiledSchema& schema) {
    if (test.literals.empty() || !schema.schema_text) return nullptr;
    const Question question(&test, schema.serial);
    if (question != last_question_) {
      last_answer_ = look_up(question, *schema.schema_text);
      last_question_ = question;
    }
    return last_answer_;
  }

 private:
  using Question = std::pair<const Predicate*, std::uint64_t>;

  const RequiredLiteral* look_up(Question question, const serde::SchemaText& schema_text);

  Question last_question_;
  const RequiredLiteral* last_answer_ = nullptr;
  std::map<Question, const RequiredLiteral*> answers_;
};

}  // namespace sluice::filter

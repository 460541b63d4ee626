#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "engine/filter/predicate.h"
#include "formats/serde/schema_serde.h"

namespace sluice::filter {

/// The hints of `test`, best first. There may be none.
std::vector<RequiredLiteral> hints_of(const Predicate& test);

/// Remembers which hint of a test holds under which schema. For one thread.
class LiteralChooser {
 public:
  /// The best hint that bytes of `schema` have to hold to pass `test`, or null.
  const RequiredLiteral* choose(const Predicate& test, const serde::CompiledSchema& schema) {
    if (test.hints.empty() || !schema.lexicon) return nullptr;
    const Question question(&test, schema.serial);
    if (question != last_question_) {
      last_answer_ = look_up(question, *schema.lexicon);
      last_question_ = question;
    }
    return last_answer_;
  }

 private:
  using Question = std::pair<const Predicate*, std::uint64_t>;

  const RequiredLiteral* look_up(Question question, const serde::SchemaText& lexicon);

  Question last_question_;
  const RequiredLiteral* last_answer_ = nullptr;
  std::map<Question, const RequiredLiteral*> answers_;
};

}  // namespace sluice::filter

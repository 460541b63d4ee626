#include "base/json/path/literal.h"

#include "base/core/ascii.h"
#include "base/json/grammar.h"
#include "base/json/parser.h"
#include "base/json/write.h"

namespace sluice::json::path {
namespace {

Result<> copy_scalar(Scanner& scanner, std::string& json) {
  const Scanner start = scanner;
  if (scanner.at_string()) {
    append_string(json, SLUICE_TRY(scanner.take_string()));
  } else if (scanner.peek() == '-' || is_digit(scanner.peek())) {
    json += SLUICE_TRY(scanner.take_number());
  } else if (const auto word = scanner.take_word();
             word == "true" || word == "false" || word == "null") {
    json += word;
  } else {
    return start.refuse("expected a value, such as a path from @, a number or a quoted string");
  }
  return {};
}

/// Rewrites the literal as JSON, from which it differs in its quotes.
Result<> copy_value(Scanner& scanner, std::string& json) {
  std::size_t depth = 0;
  while (true) {
    if (scanner.take_spaced("[")) {
      json += '[';
      if (++depth > max_depth) return scanner.refuse("the array is nested too deeply");
      if (scanner.peek() != ']') continue;
    } else {
      SLUICE_TRY(copy_scalar(scanner, json));
    }
    for (; depth > 0 && !scanner.take_spaced(","); --depth) {
      SLUICE_TRY(scanner.expect("]"));
      json += ']';
    }
    if (depth == 0) return {};
    json += ',';
  }
}

}  // namespace

Result<Literal> take_literal(Scanner& scanner) {
  struct Storage {
    std::string json;
    Parser parser;
  };
  auto storage = std::make_shared<Storage>();
  SLUICE_TRY(copy_value(scanner, storage->json));
  const auto value = SLUICE_TRY(storage->parser.parse(storage->json));
  return Literal{value.value(), std::move(storage)};
}

}  // namespace sluice::json::path

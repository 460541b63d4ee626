#pragma once

#include <quickjs/quickjs.h>

#include <optional>
#include <string_view>

#include "json/parser.h"
#include "script/reads.h"
#include "script/subject.h"
#include "sluice/result.h"

namespace sluice::script {

/// Makes the values that a script is handed. Nothing is ever freed, as the heap is rewound instead,
/// and running out of memory does not return.
class Values {
 public:
  explicit Values(JSContext* context) : context_(context) {}

  /// What `JSON.parse` would give for an object or array, as far as `need` can tell. Any other text
  /// stays text. Fails for JSON past the parser's limits.
  Result<JSValue> parsed(const Subject::Field& field, const Need& need);

  JSValue text(std::optional<std::string_view> text);
  JSValue headers(Bytes headers);

 private:
  JSValue whole(json::Node node);
  JSValue part(json::Node node, const Need& need);
  void define(JSValue object, std::string_view name, JSValue value);

  JSContext* context_;
  json::Parser parser_;
};

}  // namespace sluice::script

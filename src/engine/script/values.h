#pragma once

#include <quickjs/quickjs.h>

#include <optional>
#include <string_view>

#include "engine/script/outline.h"
#include "sluice/result.h"

namespace sluice::script {

/// Makes the QuickJS values that a script is handed. None is ever freed, as the heap is rewound
/// instead, and running out of memory does not return.
class JsValues {
 public:
  explicit JsValues(JSContext* context) : context_(context) {}

  /// What `JSON.parse` would give, as far as the outline's `need` can tell.
  Result<JSValue> parsed(const Outline& outline, const ValueReads& need);

  JSValue text(std::optional<std::string_view> text);
  JSValue headers(Bytes headers);

 private:
  JSValue whole(json::Node node);
  JSValue part(const Outline::Piece*& next, const ValueReads& need);
  void define(JSValue object, std::string_view name, JSValue value);

  JSContext* context_;
};

}  // namespace sluice::script

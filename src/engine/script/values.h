#pragma once

#include <quickjs/quickjs.h>

#include <optional>
#include <string_view>
#include <vector>

#include "engine/script/outline.h"
#include "sluice/result.h"

namespace sluice::script {

/// Makes the QuickJS values that a script is handed. None is ever freed, as the heap is rewound
/// instead, and running out of memory does not return.
class JsValues {
 public:
  explicit JsValues(JSContext* context) : context_(context) {}

  /// An object with the members that a script reads, all null. It is made before the heap is
  /// marked, so each record finds it new and only has to fill it in.
  struct Blank {
    JSValue object = JS_NULL;
    std::vector<Blank> members;
    /// The member's name, for one of `members`.
    JSAtom name = JS_ATOM_NULL;
  };

  Blank blank_for(const ValueReads& need);

  /// What `JSON.parse` would give, as far as a script can tell that reads only the blank's members.
  Result<JSValue> parsed(const Outline& outline, const Blank& blank);

  JSValue text(std::optional<std::string_view> text);
  JSValue headers(Bytes headers);

 private:
  JSValue whole(json::Node node);
  JSValue part(const Outline::Piece*& next, const Blank& blank);
  JSAtom atom_of(std::string_view name);
  void define(JSValue object, std::string_view name, JSValue value);

  JSContext* context_;
};

}  // namespace sluice::script

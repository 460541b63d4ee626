#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/core/bytes.h"
#include "base/json/node.h"
#include "sluice/result.h"

namespace sluice::serde {

/// A member or an element that becomes a string, or with no `text` is left out.
struct MsgpackEdit {
  json::Node field;
  std::optional<std::string> text;
  /// Binary stays binary, and `text` is then its Base64.
  bool keeps_type = false;
};

/// Appends the value that starts `bytes`, whose JSON is `root`, with `edits` made. They are in the
/// order of the text. All else keeps its bytes, and so the types that JSON lacks. It fails if more
/// bytes follow that value.
Result<> edit_msgpack(Bytes bytes, json::Node root, std::span<const MsgpackEdit> edits,
                      std::string& out);

}  // namespace sluice::serde

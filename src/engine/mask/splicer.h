#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/json/node.h"

namespace sluice::mask {

/// Copies a JSON document with some values replaced or cut out. The result has no white space,
/// which could tell of what was there, and how it spells the rest never depends on those values.
class Splicer {
 public:
  /// `root` is a container. Later calls name values within it, in the order of the text.
  void begin(json::Node root);

  /// Puts the string `text` in place of a member's value, or of an element. With none, it cuts the
  /// member or the element out.
  void put(json::Node value, bool is_member, std::optional<std::string_view> text);
  /// Puts `json` in place of a member's value, or of an element.
  void replace_with_json(json::Node value, bool is_member, std::string_view json);

  /// Replaces `out` with the edited document.
  void finish(std::string& out);

 private:
  void cut(json::Node value, bool is_member);
  [[nodiscard]] bool is_in_text(json::Node node) const;
  /// The text of `node` as the document has it, with any quotes and escapes.
  std::string_view written(json::Node node);
  /// Copies up to a value, or up to its name, and goes on after the value.
  void pass(json::Node value, bool with_name);

  std::string_view text_;
  /// Everything before this has been copied or passed.
  const char* at_ = nullptr;
  /// The last token of what `written` last gave, and where that ends.
  const json::Token* last_ = nullptr;
  const char* last_end_ = nullptr;
  std::string spliced_;
};

}  // namespace sluice::mask

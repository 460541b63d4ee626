#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "base/json/node.h"
#include "base/json/parser.h"
#include "sluice/result.h"

namespace sluice::schema {

/// Parses JSON that a person wrote: a schema, or a value to send. A refusal gives the line and
/// column of the first mistake, and none of the text. Its `ErrorField::Cause` is the mistake
/// without the position. The node lasts until `parser`'s next call.
Result<json::Node> parse_document(std::string_view text, json::Parser& parser);

/// `cause` as "`path`: message", with `ErrorField::Path` set.
Error at_path(std::string_view path, const Error& cause);

/// Where a walk is in a document, for messages. It borrows its parent and its name, so each level
/// of the walk keeps one on its stack.
class DocumentPath {
 public:
  /// The root.
  DocumentPath() = default;

  [[nodiscard]] DocumentPath member(std::string_view name) const { return {this, name, no_index}; }
  [[nodiscard]] DocumentPath element(std::size_t index) const { return {this, {}, index}; }

  /// As a JSONPath: `$.items[2].sku`, `$["unit price"]`.
  [[nodiscard]] std::string spelled() const;

  /// `return place.refuse("{} is required", what);`
  template <typename... Args>
  [[nodiscard]] std::unexpected<Error> refuse(std::format_string<Args...> format,
                                              Args&&... args) const {
    return fail(
        at_path(spelled(), fail(Fault::Invalid, format, std::forward<Args>(args)...).error()));
  }

 private:
  static constexpr std::size_t no_index = -1;

  DocumentPath(const DocumentPath* parent, std::string_view name, std::size_t index)
      : parent_(parent), name_(name), index_(index) {}

  const DocumentPath* parent_ = nullptr;
  std::string_view name_;
  std::size_t index_ = no_index;
};

}  // namespace sluice::schema

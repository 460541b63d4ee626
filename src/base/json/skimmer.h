#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "base/json/node.h"
#include "base/json/projection.h"
#include "sluice/result.h"

namespace sluice::json {

/// Parses documents of which only a part is wanted, and is quick when they are alike.
///
/// A topic's records mostly differ only in their strings and numbers. So it remembers the text that
/// it has met between those, such as `,"customer":{"id":`, and reads a later document by comparing
/// that text and checking each scalar. Any other document goes to a `Parser`, and is learned from.
/// For one thread at a time.
class Skimmer {
 public:
  explicit Skimmer(std::shared_ptr<const Projection> projection);
  Skimmer(Skimmer&& other) noexcept;
  Skimmer& operator=(Skimmer&& other) noexcept;
  ~Skimmer();

  /// As `Parser::parse`, with the same verdict on every text, but the members that the projection
  /// drops may be missing from their objects' children.
  Result<std::optional<Node>> parse(std::string_view text);

  /// The quick half of `parse`: the root if `text` is valid and has a known outline, or else null.
  const Token* skim(std::string_view text);

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

}  // namespace sluice::json

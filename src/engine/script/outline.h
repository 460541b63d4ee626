#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/parser.h"
#include "base/json/skimmer.h"
#include "engine/script/reads.h"
#include "engine/script/script_record.h"
#include "sluice/result.h"

namespace sluice::script {

/// The parts of a key or value that a script can observe, as a flat list of pieces. It stands for a
/// null until its first `take`. For one thread.
class Outline {
 public:
  enum class Form : char {
    Null,
    Text,
    Source,  ///< JSON that the engine has to parse itself.
    Whole,
    Length,  ///< An array, of which only the length is read.
    Object,  ///< The pieces of the members that are read follow.
  };

  struct Piece {
    Form form = Form::Null;
    std::string_view text;
    std::optional<json::Node> node;
    std::size_t length = 0;
  };

  /// Text that is no object or array stays text. Fails for JSON past the parser's limits.
  Result<> take(const ScriptRecord::Field& field, const ValueReads& need);

  /// The pieces last until the next `take`, and no longer than the field's text.
  [[nodiscard]] std::span<const Piece> pieces() const { return pieces_; }

  /// Appends a key that no other outline under the same `ValueReads` has. False if `out` would grow
  /// past `most` bytes, which is at most 255.
  bool spell(std::string& out, std::size_t most) const;

 private:
  /// False if it took an object whole because that lacks a member.
  bool gather(json::Node node, const ValueReads& need);

  /// It keeps what the `need` of the first `take` reads. Every later one has the same.
  std::optional<json::Skimmer> skimmer_;
  json::Parser parser_;
  std::vector<Piece> pieces_{Piece()};
};

}  // namespace sluice::script

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::json {

/// The part of a document that some paths can read, so that a decoder need not write the rest. It
/// only ever drops members of objects: an array or a scalar that is kept is kept whole.
class Projection {
 public:
  /// Keeps everything.
  static const Projection& whole();

  /// Keeps every value. A decoder may leave out the text that it puts between them, so what it
  /// writes need not be JSON. See `Codec::text_between_values`.
  static Projection of_values();

  /// Keeps no member.
  Projection() = default;

  /// Also keeps all of what a chain of member names leads to. No names keep everything.
  void keep(std::span<const std::string> names);

  [[nodiscard]] bool is_whole() const { return whole_; }
  [[nodiscard]] bool is_of_values() const { return of_values_; }

  /// Whether it keeps members of just one name.
  [[nodiscard]] bool has_one_member() const { return members_.size() == 1; }

  /// What to keep of the member `name`, or null when it may be left out.
  [[nodiscard]] const Projection* member(std::string_view name) const;

 private:
  bool whole_ = false;
  bool of_values_ = false;
  std::string name_;
  std::vector<Projection> members_;
};

}  // namespace sluice::json

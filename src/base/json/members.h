#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/node.h"
#include "sluice/result.h"

namespace sluice::json {

/// Reads and checks the members of a JSON object, such as a request's body. It remembers its first
/// failure, so that reading is straight-line code: read each member, then call `finish`. A null
/// counts as absent. No failure repeats a value, or a name that was not asked for. The document has
/// to outlive it. For one thread.
class Members {
 public:
  /// What went wrong first.
  struct Failure {
    /// Such as "filter.mode". Empty when the whole document is at fault.
    std::string member;
    /// Its `ErrorField::Member` is `member`, and its `ErrorField::Cause` is the reason alone.
    Error error;
  };

  /// A `node` that is no object is a failure.
  explicit Members(Node node);

  /// Whether the member is there, even as a null.
  [[nodiscard]] bool has(std::string_view name) const;

  std::optional<Node> node(std::string_view name);
  std::optional<std::string> text(std::string_view name);
  /// An absent member is a failure, and gives empty text.
  std::string required_text(std::string_view name);
  bool flag(std::string_view name, bool otherwise = false);
  std::optional<std::int64_t> integer(std::string_view name, std::int64_t least = 0,
                                      std::int64_t most = std::numeric_limits<std::int64_t>::max());
  /// An absent list is an empty one.
  std::vector<std::string> texts(std::string_view name);
  std::vector<std::int64_t> integers(std::string_view name, std::int64_t least, std::int64_t most);

  /// Readers of nested objects. They share this reader's failure, and its `finish` covers them.
  std::optional<Members> object(std::string_view name);
  std::vector<Members> objects(std::string_view name);

  /// A string member, converted by `parse`, which gives a `Result`.
  template <typename Parse>
  auto parsed(std::string_view name, const Parse& parse)
      -> std::optional<typename decltype(parse(std::string()))::value_type> {
    const auto given = text(name);
    if (!given) return std::nullopt;
    auto value = parse(*given);
    if (value) return *std::move(value);
    refuse(name, value.error().message);
    return std::nullopt;
  }

  /// Notes a failure, as "`name`: `complaint`".
  void refuse(std::string_view name, std::string_view complaint);

  enum class Unknown { Refuse, Ignore };
  /// The first failure. With `Refuse`, a member that was never asked for is one, and comes first.
  [[nodiscard]] std::optional<Failure> finish(Unknown unknown = Unknown::Refuse) const;

 private:
  struct Shared;
  Members(std::shared_ptr<Shared> shared, Node node, std::string path);

  std::optional<Node> of_kind(std::string_view name, Kind kind, std::string_view what);
  std::int64_t whole(Node value, std::string_view name, std::int64_t least, std::int64_t most);
  [[nodiscard]] std::string path_of(std::string_view name) const;

  std::shared_ptr<Shared> shared_;
  /// This object's place in `shared_`.
  std::size_t index_;
};

}  // namespace sluice::json

#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/node.h"
#include "base/json/projection.h"
#include "sluice/result.h"

namespace sluice::json {

inline constexpr std::size_t max_path_characters = 8000;

namespace path {
struct Syntax;
class Workspace;
}  // namespace path

/// A borrowed `bool(Node)` callable. It returns true when it has found what it wanted, which ends
/// the search.
class NodeTest {
 public:
  template <std::predicate<Node> Callable>
    requires(!std::same_as<Callable, NodeTest>)
  NodeTest(const Callable& callable)
      : callable_(&callable), call_([](const void* erased, Node node) -> bool {
          return (*static_cast<const Callable*>(erased))(node);
        }) {}

  bool operator()(Node node) const { return call_(callable_, node); }

 private:
  const void* callable_;
  bool (*call_)(const void*, Node);
};

/// The memory that evaluations reuse. One serves any number of paths, one evaluation at a time.
class PathScratch {
 public:
  PathScratch();
  PathScratch(PathScratch&& other) noexcept;
  PathScratch& operator=(PathScratch&& other) noexcept;
  ~PathScratch();

 private:
  friend class Path;
  std::unique_ptr<path::Workspace> workspace_;
};

/// A compiled JSONPath, in the dialect of docs/jsonpath.md. Immutable, cheap to copy, and safe to
/// share between threads. Parsing, evaluation and analysis each have a file in base/json/path/.
class Path {
 public:
  /// A refusal gives the reason, the position and example paths, and never any of `text`.
  static Result<Path> compile(std::string_view text);

  /// Shows `test` each selected node in order until it returns true, and says whether it did. A
  /// node that a function computed lives only for that call. Fails with `Fault::Limit` when the
  /// path, or a pattern in it, runs past its budget for this document.
  ///
  /// `$` selects a scalar root too, so a caller that wants only objects and arrays checks first.
  [[nodiscard]] Result<bool> any_of(Node root, PathScratch& scratch, NodeTest test) const;

  /// Whether the path selects any node, be it a null.
  [[nodiscard]] Result<bool> selects_any(Node root, PathScratch& scratch) const;

  /// Texts that each occur, in this exact case, within a decoded string or member name of every
  /// document in which the path selects something. Compared values come before names. None is
  /// empty, and there may be none.
  [[nodiscard]] std::vector<std::string> required_literals() const;

  /// Makes `projection` keep all that the path can read. With `reads_selected` that includes the
  /// content of what it selects, and not only whether there is any.
  void add_reads(Projection& projection, bool reads_selected) const;

  /// False only if every node that it selects is part of the document, and lasts as long.
  [[nodiscard]] bool may_compute() const { return !plain_; }

  /// The parsed tree, which base/json/path/syntax.h defines.
  [[nodiscard]] const path::Syntax& syntax() const { return *syntax_; }

 private:
  explicit Path(std::shared_ptr<const path::Syntax> syntax);

  std::shared_ptr<const path::Syntax> syntax_;
  /// Only single names and indexes, which need neither scratch nor a budget.
  bool plain_;
};

}  // namespace sluice::json

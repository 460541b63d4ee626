#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/decimal.h"
#include "base/json/node.h"
#include "base/json/path/syntax.h"
#include "base/text/regex.h"
#include "sluice/result.h"

namespace sluice::json::path {

/// Places on a workspace's stack. Unlike pointers, they survive its growth.
struct StackRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return begin == end; }
};

/// The work budget and the memory of one JSONPath evaluation at a time. For one thread.
///
/// It remembers its first failure, after which `spend` refuses everything. So evaluation code only
/// has to stop when `spend` says so, and whatever it then concludes is thrown away.
class Workspace {
 public:
  /// Gives back, when it ends, the stack and the numbers that were used during its life.
  class Scope {
   public:
    explicit Scope(Workspace& workspace)
        : workspace_(workspace), stack_(workspace.top()), numbers_(workspace.numbers_used_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      workspace_.remove(workspace_.since(stack_));
      workspace_.numbers_used_ = std::max(numbers_, workspace_.numbers_kept_);
    }

   private:
    Workspace& workspace_;
    std::size_t stack_;
    std::size_t numbers_;
  };

  /// Starts afresh, with a budget that grows with the document and the path.
  void start(Node root, std::size_t path_size);

  /// Takes `steps` from the budget, and says whether evaluation may go on.
  bool spend(std::size_t steps) { return (steps_ -= static_cast<std::int64_t>(steps)) >= 0; }
  /// Pays for one pass over `text`.
  bool spend_on(std::string_view text) { return spend(1 + text.size() / 64); }
  void abandon(Error error);
  [[nodiscard]] bool failed() const { return steps_ < 0; }
  /// Why the evaluation failed.
  [[nodiscard]] Error error() const;

  [[nodiscard]] std::size_t top() const { return stack_.size(); }
  /// Everything pushed since `top` was `begin`.
  [[nodiscard]] StackRange since(std::size_t begin) const { return {begin, top()}; }
  [[nodiscard]] Node at(std::size_t place) const { return stack_[place]; }
  void push(Node node) {
    if (stack_.size() + kept_nodes_.size() >= max_nodes_) [[unlikely]] {
      steps_ = -1;
    } else {
      stack_.push_back(node);
    }
  }
  /// Takes `range` off the stack. What lies above it moves down.
  void remove(StackRange range) { stack_.erase(iterator(range.begin), iterator(range.end)); }
  StackRange push_children(Node parent);
  /// Pushes an object's member values in the order of their names, then of the text.
  StackRange push_sorted_members(Node object);

  /// Whether `test`, which may push more nodes, holds for a node in `range`.
  template <typename Test>
  bool any_in(StackRange range, const Test& test) {
    for (std::size_t place = range.begin; place < range.end && spend(1); ++place) {
      if (test(at(place))) return true;
    }
    return false;
  }

  /// A computed number, which lives until the innermost scope ends.
  Node number(Decimal value);
  Node number(std::size_t count) { return number(Decimal(static_cast<std::int64_t>(count))); }

  /// Remembers what a query from `$` gave, since it is the same for each node that a filter tests.
  void keep(const Query& query, StackRange nodes);
  /// Pushes what was kept for `query`, and says whether there was such an entry.
  bool push_kept(const Query& query);

  /// Whether `regex` is found in `subject`, within the document's regex budget.
  bool matches(const text::Regex& regex, std::string_view subject);
  /// A pattern from the document, or null when it is not valid. It ends with the next call.
  const text::Regex* compile(std::string_view pattern, bool whole_text);

 private:
  struct Number {
    Token token;
    Decimal::Text text;
  };
  struct Kept {
    const Query* query;
    StackRange nodes;
  };
  struct Pattern {
    std::string text;
    bool whole_text;
    Result<text::Regex> regex;
  };

  std::vector<Node>::iterator iterator(std::size_t place) {
    return stack_.begin() + static_cast<std::ptrdiff_t>(place);
  }

  std::int64_t steps_ = 0;
  std::optional<Error> error_;
  std::size_t document_size_ = 0;
  std::optional<text::RegexBudget> regex_budget_;
  std::optional<Pattern> last_pattern_;

  std::vector<Node> stack_;
  std::size_t max_nodes_ = 0;
  std::vector<std::unique_ptr<Number>> numbers_;
  std::size_t numbers_used_ = 0;

  std::vector<Kept> kept_;
  std::vector<Node> kept_nodes_;
  std::size_t numbers_kept_ = 0;
};

}  // namespace sluice::json::path

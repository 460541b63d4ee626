#include "base/json/path/workspace.h"

#include <bit>
#include <utility>

#include "base/json/parser.h"

namespace sluice::json::path {
namespace {

/// What any evaluation may do, however small its document. A step is a few nanoseconds.
constexpr std::size_t base_steps = 10'000'000;
constexpr std::size_t base_nodes = 250'000;

/// Enough for one pass over the text of every node of the deepest document.
constexpr std::size_t steps_per_byte = max_depth / 64;
constexpr std::size_t nodes_per_token = 4;

constexpr std::size_t steps_per_number = 8;
constexpr std::size_t steps_per_pattern_byte = 100;

}  // namespace

void Workspace::start(Node root, std::size_t path_size) {
  const std::size_t tokens = root.token()->extent();
  document_size_ = root.text().size();
  steps_ =
      static_cast<std::int64_t>(base_steps + steps_per_byte * document_size_ + path_size * tokens);
  max_nodes_ = base_nodes + nodes_per_token * tokens;
  error_.reset();
  regex_budget_.reset();
  stack_.clear();
  kept_.clear();
  kept_nodes_.clear();
  numbers_used_ = 0;
  numbers_kept_ = 0;
}

void Workspace::abandon(Error error) {
  if (!failed()) error_ = std::move(error);
  steps_ = -1;
}

Error Workspace::error() const {
  return error_.value_or(Error{Fault::Limit,
                               "the JSONPath took too much work on a single record and was "
                               "stopped; use fewer wildcards and descents (..)"});
}

StackRange Workspace::push_children(Node parent) {
  const std::size_t begin = top();
  for (const Node child : parent.children()) {
    if (!spend(1)) break;
    push(child);
  }
  return since(begin);
}

StackRange Workspace::push_sorted_members(Node object) {
  const StackRange members = push_children(object);
  std::size_t pass = 0;
  for (std::size_t place = members.begin; place < members.end; ++place) {
    pass += 1 + at(place).name().text().size() / 64;
  }
  if (spend(pass * std::bit_width(members.size()))) {
    std::ranges::sort(iterator(members.begin), stack_.end(), {},
                      [](Node member) { return std::pair(member.name().text(), member.token()); });
  }
  return members;
}

Node Workspace::number(Decimal value) {
  spend(steps_per_number);
  if (numbers_used_ == numbers_.size()) numbers_.push_back(std::make_unique<Number>());
  Number& made = *numbers_[numbers_used_++];
  made.token = Token::make(Kind::Number, value.write(made.text));
  return Node(&made.token);
}

void Workspace::keep(const Query& query, StackRange nodes) {
  const std::size_t begin = kept_nodes_.size();
  for (std::size_t place = nodes.begin; place < nodes.end; ++place)
    kept_nodes_.push_back(at(place));
  kept_.push_back({&query, {begin, kept_nodes_.size()}});
  numbers_kept_ = numbers_used_;
}

bool Workspace::push_kept(const Query& query) {
  const auto kept = std::ranges::find(kept_, &query, &Kept::query);
  spend(kept_.size() / 16);
  if (kept == kept_.end()) return false;
  for (std::size_t place = kept->nodes.begin; place < kept->nodes.end && spend(1); ++place) {
    push(kept_nodes_[place]);
  }
  return true;
}

bool Workspace::matches(const text::Regex& regex, std::string_view subject) {
  if (!spend_on(subject)) return false;
  if (!regex_budget_) regex_budget_.emplace(document_size_);
  auto found = regex.matches(subject, *regex_budget_);
  if (found) return *found;
  abandon(std::move(found).error());
  return false;
}

const text::Regex* Workspace::compile(std::string_view pattern, bool whole_text) {
  if (!last_pattern_ || last_pattern_->text != pattern || last_pattern_->whole_text != whole_text) {
    if (!spend(steps_per_pattern_byte * (pattern.size() + 20))) return nullptr;
    last_pattern_ = {std::string(pattern), whole_text, compile_pattern(pattern, whole_text)};
  }
  const auto& regex = last_pattern_->regex;
  if (regex) return &*regex;
  if (regex.error().fault == Fault::Limit) abandon(regex.error());
  return nullptr;
}

}  // namespace sluice::json::path

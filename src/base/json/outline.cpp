#include "base/json/outline.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/core/bytes.h"
#include "base/json/grammar.h"

namespace sluice::json {
namespace {

constexpr std::size_t longest_place = 512;
constexpr std::size_t most_choices = 12;
constexpr std::size_t most_outline_bytes = 256 * kib;

/// The closing quote of a valid string whose content starts at `at`.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  while (text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at;
}

/// Cuts a valid document into steps, each with the place that it leads from.
class StepCutter {
 public:
  using Mark = OutlineStep::Mark;
  using Then = OutlineStep::Then;

  StepCutter(std::string_view text, const Projection& projection)
      : text_(text), kept_(&projection) {}

  /// Empty if a name has an escape, or a place is too long.
  std::vector<std::pair<std::string, OutlineStep>> cut() && {
    bool names = false;
    while (at_ < text_.size()) {
      const char c = text_[at_];
      if (c == '{' || c == '[') {
        open(c);
        names = c == '{';
      } else if (c == '}' || c == ']') {
        if (open_.back().kept != nullptr) mark(Mark::What::Close, at_);
        place_.resize(open_.back().place_size);
        open_.pop_back();
        ++at_;
      } else if (c == ',') {
        names = place_[open_.back().place_size] == '{';
        kept_ = open_.back().kept;
        ++at_;
      } else if (c == '"' && names) {
        if (!take_name()) return {};
        names = false;
      } else if (c == '"') {
        ++at_;
        end_step(Then::String);
        from_ = at_ = end_of_string(text_, at_) + 1;
      } else if (c == '-' || is_digit(c) || is_letter(c)) {
        end_step(Then::Bare);
        from_ = at_ = text_.find_first_of(",]} \t\r\n", at_);
      } else {
        ++at_;
      }
      if (place_.size() > longest_place) return {};
    }
    end_step(Then::End);
    return std::move(steps_);
  }

 private:
  struct Container {
    /// What is kept of it, or null.
    const Projection* kept;
    /// Where its bracket is in `place_`.
    std::size_t place_size;
  };

  void open(char bracket) {
    if (kept_ != nullptr) mark(bracket == '{' ? Mark::What::Object : Mark::What::Array, at_);
    if (kept_ != nullptr && bracket == '[') kept_ = &Projection::whole();
    open_.push_back({kept_, place_.size()});
    place_ += bracket;
    ++at_;
  }

  bool take_name() {
    const std::size_t first = at_ + 1;
    const std::string_view name = text_.substr(first, end_of_string(text_, first) - first);
    const Container& object = open_.back();
    kept_ = object.kept != nullptr ? object.kept->member(name) : nullptr;
    if (kept_ != nullptr) mark(Mark::What::Name, first, name.size());
    place_.resize(object.place_size + 1);
    place_ += text_.substr(at_, name.size() + 2);
    at_ = first + name.size() + 1;
    return !name.contains('\\');
  }

  void mark(Mark::What what, std::size_t at, std::size_t size = 0) {
    step_.marks.push_back(
        {what, static_cast<std::uint32_t>(at - from_), static_cast<std::uint32_t>(size)});
  }

  void end_step(Then then) {
    step_.text = text_.substr(from_, at_ - from_);
    step_.then = then;
    step_.keeps_scalar = then != Then::End && kept_ != nullptr;
    steps_.emplace_back(std::exchange(last_place_, place_), std::exchange(step_, {}));
  }

  std::string_view text_;
  std::size_t at_ = 0;
  /// Where the text of `step_` starts.
  std::size_t from_ = 0;
  /// What is kept of the next value, or null.
  const Projection* kept_;
  std::vector<Container> open_;
  /// Such as `{"items"[{"sku"`.
  std::string place_;
  std::string last_place_;
  OutlineStep step_;
  std::vector<std::pair<std::string, OutlineStep>> steps_;
};

}  // namespace

void Outlines::learn(std::string_view document, const Projection& projection) {
  if (bytes_ > most_outline_bytes) *this = {};
  auto steps = StepCutter(document, projection).cut();
  // Last first, so that every step that is added has somewhere to go.
  const OutlineStep* next = nullptr;
  for (auto& [place, step] : std::views::reverse(steps)) {
    step.next = next;
    next = add(place, std::move(step));
    if (next == nullptr) return;
  }
  if (next != nullptr) start_ = next;
}

const OutlineStep* Outlines::add(const std::string& place, OutlineStep step) {
  OutlineStep*& first = places_[place];
  OutlineStep** link = &first;
  for (std::size_t choices = 1; *link != nullptr; link = &(*link)->other, ++choices) {
    if ((*link)->then == step.then && (*link)->text == step.text) return first;
    if (choices == most_choices) return nullptr;
  }
  if (bytes_ > most_outline_bytes) return nullptr;
  const std::size_t head = std::min(step.text.size(), OutlineStep::head_size);
  std::copy_n(step.text.begin(), head, step.head.begin());
  std::fill_n(step.head_mask.begin(), head, 0xFF);
  step.size = static_cast<std::uint32_t>(step.text.size());
  step.keeps_any = step.keeps_scalar || !step.marks.empty();
  bytes_ += sizeof step + step.size + place.size();
  *link = &steps_.emplace_back(std::move(step));
  return first;
}

}  // namespace sluice::json

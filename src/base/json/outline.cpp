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

/// A step of one document.
struct Cut {
  /// Where it leads from.
  std::string place;
  OutlineStep step;
  /// As it is written, with a string's closing quote.
  std::string_view scalar;
};

/// Cuts a valid document into steps.
class StepCutter {
 public:
  using Mark = OutlineStep::Mark;
  using Then = OutlineStep::Then;

  StepCutter(std::string_view text, const Projection& projection)
      : text_(text), kept_(&projection) {}

  /// Empty if a name has an escape, or a place is too long.
  std::vector<Cut> cut() && {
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
        end_step(Then::String, end_of_string(text_, at_) + 1);
      } else if (c == '-' || is_digit(c) || is_letter(c)) {
        end_step(Then::Bare, text_.find_first_of(",]} \t\r\n", at_));
      } else {
        ++at_;
      }
      if (place_.size() > longest_place) return {};
    }
    end_step(Then::End, at_);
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

  void end_step(Then then, std::size_t scalar_end) {
    step_.text = text_.substr(from_, at_ - from_);
    step_.then = then;
    step_.keeps_scalar = then != Then::End && kept_ != nullptr;
    steps_.emplace_back(std::exchange(last_place_, place_), std::exchange(step_, {}),
                        text_.substr(at_, scalar_end - at_));
    from_ = at_ = scalar_end;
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
  std::vector<Cut> steps_;
};

/// Sets the members that follow from the text and the marks.
void finish(OutlineStep& step) {
  for (std::size_t at = 0; at < std::min(step.text.size(), OutlineStep::head_size); ++at) {
    step.head[at] = static_cast<std::uint8_t>(step.text[at]);
    step.head_mask[at] = step.text[at] != 0 ? 0xFF : 0;
  }
  step.size = static_cast<std::uint32_t>(step.text.size());
  step.is_short = step.size <= OutlineStep::short_size && !step.text.contains('\0');
  step.keeps_any = step.keeps_scalar || !step.marks.empty();
}

/// Makes `step` go on over `scalar` and through `next`, if that can be done.
bool extend(OutlineStep& step, std::string_view scalar, const OutlineStep& next) {
  const std::size_t start = step.text.size();
  // The size changes once, at the first scalar.
  const bool is_steady = step.changes_left + 1 >= OutlineStep::most_changes;
  if (!is_steady || step.keeps_scalar ||
      start + scalar.size() + next.size > OutlineStep::longest_with_gaps)
    return false;
  const auto add_gap = [&](std::uint64_t& gaps, std::size_t size) {
    gaps |= ((std::uint64_t{1} << size) - 1) << start;
    step.text.append(size, '\0');
  };
  if (step.then == OutlineStep::Then::String) {
    if (std::ranges::any_of(scalar, [](char c) { return c == '\\' || (c & 0x80) != 0; }))
      return false;
    add_gap(step.plain_gaps, scalar.size() - 1);
    step.text += '"';
  } else if (is_letter(scalar.front())) {
    step.text += scalar;
  } else {
    if (!std::ranges::all_of(scalar, is_digit) || (scalar.size() > 1 && step.first_digit != 0))
      return false;
    if (scalar.size() > 1) step.first_digit = static_cast<std::uint8_t>(start);
    add_gap(step.digit_gaps, scalar.size());
  }
  for (OutlineStep::Mark mark : next.marks) {
    mark.at += static_cast<std::uint32_t>(step.text.size());
    step.marks.push_back(mark);
  }
  step.text += next.text;
  step.then = next.then;
  step.keeps_scalar = next.keeps_scalar;
  step.changes_left = next.changes_left;
  step.scalar_size = next.scalar_size;
  step.next = next.next;
  return true;
}

}  // namespace

void Outlines::learn(std::string_view document, const Projection& projection) {
  if (bytes_ > most_outline_bytes) *this = {};
  auto steps = StepCutter(document, projection).cut();
  // Last first, so that every step that is added has somewhere to go.
  const OutlineStep* next = nullptr;
  for (auto& [place, step, scalar] : std::views::reverse(steps)) {
    step.next = next;
    next = add(place, std::move(step));
    if (next == nullptr) return;
  }
  if (next != nullptr) start_ = next;
}

void Outlines::add_shortcuts(std::string_view document, const Projection& projection) {
  const std::vector<Cut> cuts = StepCutter(document, projection).cut();
  for (auto cut = cuts.begin(); cut != cuts.end(); ++cut) {
    OutlineStep* const first = find(cut->place, cut->step);
    if (first == nullptr) return;
    OutlineStep shortcut = *first;
    for (; cut + 1 != cuts.end(); ++cut) {
      const OutlineStep* const next = find(cut[1].place, cut[1].step);
      if (next == nullptr || !extend(shortcut, cut->scalar, *next)) break;
    }
    if (shortcut.text == first->text || std::exchange(first->has_shortcut, true)) continue;
    // Other steps point to the first one's address, so the shortcut takes that over.
    finish(shortcut);
    shortcut.other = &steps_.emplace_back(std::move(*first));
    *first = std::move(shortcut);
  }
}

OutlineStep* Outlines::find(const std::string& place, const OutlineStep& step) {
  OutlineStep* found = places_.contains(place) ? places_.at(place) : nullptr;
  while (found != nullptr && (found->then != step.then || found->text != step.text))
    found = found->other;
  return found;
}

const OutlineStep* Outlines::add(const std::string& place, OutlineStep step) {
  OutlineStep*& first = places_[place];
  OutlineStep** link = &first;
  for (std::size_t choices = 1; *link != nullptr; link = &(*link)->other, ++choices) {
    if ((*link)->then == step.then && (*link)->text == step.text) return first;
    if (choices == most_choices) return nullptr;
  }
  if (bytes_ > most_outline_bytes) return nullptr;
  finish(step);
  bytes_ += sizeof step + step.size + place.size();
  *link = &steps_.emplace_back(std::move(step));
  return first;
}

}  // namespace sluice::json

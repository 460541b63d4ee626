#include "engine/filter/escapes.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "base/json/grammar.h"
#include "base/text/utf8.h"

namespace sluice::filter {

void Unescaper::start(std::string_view text) {
  first_ = true;
  text_ = text;
  spans_.clear();
  if (!text.contains('\\')) return;
  spans_.push_back({0, text.size()});
  if (use_ == Use::Searching) return;
  origins_.resize(text.size() + 1);
  std::ranges::iota(origins_, 0U);
}

bool Unescaper::next() {
  if (spans_.empty()) return false;
  copied_ = 0;
  next_.clear();
  next_spans_.clear();
  next_origins_.clear();
  const bool in_string = std::exchange(first_, false) && use_ == Use::Highlighting;
  for (const text::Span span : spans_) decode(span, in_string);
  if (copied_ == 0) return false;
  copy_to(text_.size());
  if (use_ == Use::Highlighting) next_origins_.push_back(origins_.back());
  held_.swap(next_);
  spans_.swap(next_spans_);
  origins_.swap(next_origins_);
  text_ = held_;
  return true;
}

// Quotes are not paired, as a stray one in a line of a log would then hide all that follows it.
void Unescaper::decode(text::Span span, bool in_string) {
  const std::string_view text = text_.substr(0, span.end);
  const auto place_in_next = [this](std::size_t at) { return next_.size() + at - copied_; };
  // Where the string that `at` is in begins, and whether it will have a backslash.
  std::size_t begin = place_in_next(span.begin);
  bool has_backslash = false;
  const auto end_string = [&](std::size_t at) {
    if (std::exchange(has_backslash, false)) next_spans_.push_back({begin, place_in_next(at)});
  };
  for (std::size_t at = in_string ? span.begin : text.find('"', span.begin); at < text.size();) {
    const std::size_t backslash = std::min(text.find('\\', at), text.size());
    if (const std::string_view plain = text.substr(at, backslash - at); plain.contains('"')) {
      end_string(at + plain.find('"'));
      begin = place_in_next(at + plain.rfind('"') + 1);
    }
    at = std::min(backslash + 1, text.size());
    std::string_view rest = text.substr(at);
    const std::optional<char32_t> character = json::take_escape(rest);
    if (!character) continue;
    copy_to(backslash);
    text::append_utf8(next_,
                      json::is_surrogate(*character) ? text::replacement_character : *character);
    if (use_ == Use::Highlighting) next_origins_.resize(next_.size(), origins_[backslash]);
    copied_ = at = text.size() - rest.size();
    has_backslash = has_backslash || *character == '\\';
  }
  end_string(text.size());
}

void Unescaper::copy_to(std::size_t end) {
  next_ += text_.substr(copied_, end - copied_);
  if (use_ == Use::Highlighting) {
    for (std::size_t at = copied_; at < end; ++at) next_origins_.push_back(origins_[at]);
  }
  copied_ = end;
}

bool may_escape_ascii(Bytes bytes) {
  for (std::size_t at = bytes.find('\\'); at != Bytes::npos; at = bytes.find('\\', at + 1)) {
    const Bytes next = bytes.substr(at + 1, 1);
    if (next == "u" || next == "/") return true;
  }
  return false;
}

}  // namespace sluice::filter

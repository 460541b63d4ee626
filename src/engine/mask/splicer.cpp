#include "engine/mask/splicer.h"

#include <functional>

#include "base/json/grammar.h"
#include "base/json/simd.h"
#include "base/json/write.h"

namespace sluice::mask {
namespace {

using json::Kind;
using json::Node;

/// The first string at or after `at`, which is outside any string of a valid document.
std::string_view next_string(const char* at) {
  while (*at != '"') ++at;
  const char* end = at + 1;
  while (*end != '"') end += *end == '\\' ? 2 : 1;
  return {at, end + 1};
}

const char* end_of(std::string_view text) { return std::to_address(text.end()); }

}  // namespace

void Splicer::begin(Node root) {
  text_ = root.text();
  last_ = root.token();
  at_ = last_end_ = last_->data;
  spliced_.clear();
}

bool Splicer::is_in_text(Node node) const {
  const char* const start = node.token()->data;
  return std::greater_equal()(start, text_.data()) && std::less()(start, end_of(text_));
}

std::string_view Splicer::written(Node node) {
  std::string_view found = node.text();
  if (!is_in_text(node)) {
    // A string with escapes was decoded elsewhere, so it is counted off from a known place.
    const json::Token* known = node.token() - 1;
    while (known != last_ && !is_in_text(Node(known))) --known;
    const char* at = last_end_;
    if (known != last_) {
      const Node before(known);
      at = before.is_container() ? known->data : end_of(before.text());
      if (before.kind() == Kind::String) ++at;
    }
    for (; known != node.token(); ++known) {
      found = next_string(at);
      at = end_of(found);
    }
  } else if (node.kind() == Kind::String) {
    found = {node.token()->data - 1, found.size() + 2};
  }
  last_ = node.token() + node.token()->extent() - 1;
  last_end_ = end_of(found);
  return found;
}

void Splicer::pass(Node value, bool with_name) {
  const char* const name = with_name ? std::to_address(written(value.name()).begin()) : nullptr;
  const std::string_view old = written(value);
  spliced_.append(at_, with_name ? name : std::to_address(old.begin()));
  at_ = end_of(old);
}

void Splicer::put(Node value, bool is_member, std::optional<std::string_view> text) {
  if (!text) return cut(value, is_member);
  replace_with_json(value, is_member, "");
  json::append_string(spliced_, *text);
}

void Splicer::replace_with_json(Node value, bool is_member, std::string_view json) {
  // A name that is spelt with escapes is written plainly, to show why it is masked.
  const bool respelt = is_member && !is_in_text(value.name());
  pass(value, respelt);
  if (respelt) {
    json::append_string(spliced_, value.name().text());
    spliced_ += ':';
  }
  spliced_ += json;
}

void Splicer::cut(Node value, bool is_member) {
  pass(value, is_member);
  while (json::is_blank(spliced_.back())) spliced_.pop_back();
  while (json::is_blank(*at_)) ++at_;
  if (spliced_.back() == ',') {
    spliced_.pop_back();
  } else if (*at_ == ',') {
    ++at_;
  }
}

void Splicer::finish(std::string& out) {
  spliced_.append(at_, end_of(text_));
  out.clear();
  json::append_minified(out, spliced_);
}

}  // namespace sluice::mask

#include "engine/mask/field_walk.h"

#include <algorithm>

#include "base/core/base64.h"
#include "base/json/grammar.h"
#include "base/json/write.h"
#include "base/text/utf8.h"

namespace sluice::mask {
namespace {

using json::Kind;
using json::Node;

/// How many levels of JSON inside strings are read. Each doubles the backslashes of the result.
constexpr std::size_t deepest_string = 6;
constexpr std::size_t longest_mentioned_name = 256;

bool starts_like_json(std::string_view text) {
  // Nearly every string is ruled out by its first byte.
  if (text.empty()) return false;
  const auto first = static_cast<unsigned char>(text.front());
  if (first == '{' || first == '[' || first == '"') return true;
  return (first <= ' ' || first == 0xEF) && json::starts_like_container(text);
}

/// Whether the first quote in `text` is that of a member's name, as in `[{"`.
bool opens_an_object(std::string_view text) {
  const std::size_t first = text.find_first_not_of("[{ \t\r\n");
  return first != std::string_view::npos && text[first] == '"' &&
         text.substr(0, first).contains('{');
}

/// Decodes Base64, which may have line breaks. Nothing unless the result starts like text.
std::optional<std::string> text_in_base64(std::string_view text) {
  constexpr std::size_t probe_size = 8;
  if (text.size() < probe_size) return std::nullopt;
  const auto start = base64_decode(text.substr(0, probe_size));
  const auto is_plain = [](char c) { return (c >= ' ' && c <= '~') || json::is_blank(c); };
  if (!start || !(starts_like_json(*start) || std::ranges::all_of(*start, is_plain)))
    return std::nullopt;
  std::string digits(text);
  std::erase_if(digits, json::is_blank);
  return base64_decode(digits);
}

/// The quoted name that `text` ends with, whatever escapes its quotes have.
std::optional<std::string_view> name_at_end(std::string_view text) {
  while (!text.empty() && json::is_blank(text.back())) text.remove_suffix(1);
  if (!text.ends_with('"') && !text.ends_with('\'')) return std::nullopt;
  const char quote = text.back();
  text.remove_suffix(1);
  text.remove_prefix(text.size() - std::min(text.size(), longest_mentioned_name));
  while (text.ends_with('\\')) text.remove_suffix(1);
  const std::size_t start = text.rfind(quote);
  if (start == std::string_view::npos) return std::nullopt;
  return text.substr(start + 1);
}

/// Whether `value` is the content of a Protobuf `Any` as it shows when its type is unknown.
bool is_foreign_content(Node object, Node value) {
  if (object.kind() != Kind::Object || value.kind() != Kind::String) return false;
  const Node type = *object.children().begin();
  return value.name().text() == "value" && type.name().text() == "@type" &&
         !type.text().contains("/google.protobuf.") && object.children().count() == 2;
}

std::optional<std::string_view> text_of(Node value) {
  if (value.kind() != Kind::String && value.kind() != Kind::Number) return std::nullopt;
  return value.text();
}

}  // namespace

/// The walk of one document.
struct FieldWalk::Run {
  HitSet& hits;
  const Found& found;
  bool inexact;
  /// Where this document's part of `trail_` starts.
  std::size_t first_place;
};

void FieldWalk::run(Node root, HitSet& hits, const Found& found, bool inexact) {
  trail_.clear();
  depth_ = 0;
  Run run{hits, found, inexact, 0};
  descend(root, paths_.root(), run);
}

void FieldWalk::descend(Node container, State& at, Run& run) {
  const bool is_object = container.kind() == Kind::Object;
  std::int64_t index = -1;
  for (const Node child : container.children()) {
    State& inner =
        is_object ? paths_.into_member(at, child.name().text()) : paths_.into_element(at, ++index);
    std::optional<Change> change;
    if (inner.is_hidden()) {
      change = hide(inner, inner.covering(), text_of(child), run.hits);
    } else if (run.inexact && is_foreign_content(container, child)) [[unlikely]] {
      change = redact(at.leading(), run.hits);
    } else if (inner.is_clear()) {
      continue;
    } else if (!child.is_container()) {
      change = mask_scalar(child, inner, run.hits);
      if (!change) continue;
    }
    trail_.push_back({child, index});
    if (change) {
      run.found(Trail(trail_).subspan(run.first_place), *change);
    } else {
      descend(child, inner, run);
    }
    trail_.pop_back();
  }
}

std::optional<FieldWalk::Change> FieldWalk::mask_scalar(Node value, State& at, HitSet& hits) {
  if (value.kind() == Kind::String) {
    const Inside inside = mask_inside(at, value.text(), hits);
    if (inside.change || !inside.is_opaque) return inside.change;
  }
  // A null tells only that there is no object here.
  if (at.covering_scalar().empty() || value.kind() == Kind::Null) return std::nullopt;
  return hide(at, at.covering_scalar(), text_of(value), hits);
}

FieldWalk::Inside FieldWalk::mask_inside(State& at, std::string_view text, HitSet& hits) {
  if (starts_like_json(text)) return mask_document(at, text, hits);
  const auto decoded = text_in_base64(text);
  if (!decoded || !starts_like_json(*decoded))
    return {hide_mentions(at, decoded ? *decoded : text, hits), true};

  Inside inside = mask_document(at, *decoded, hits);
  if (inside.change && inside.change->is_within) {
    const bool is_url_safe = text.find_first_of("-_") != std::string_view::npos;
    text_ = base64_encode(*inside.change->text, is_url_safe ? Base64::Url : Base64::Standard);
    inside.change->text = text_;
  }
  return inside;
}

FieldWalk::Inside FieldWalk::mask_document(State& at, std::string_view text, HitSet& hits) {
  if (depth_ == deepest_string) return {redact(at.leading(), hits)};
  if (depth_ == embedded_.size()) embedded_.emplace_back();
  Embedded& own = embedded_[depth_];
  const auto parsed = own.parser.parse(text);
  // JSON that is cut short or nested too deep cannot be checked.
  if (!parsed || (!*parsed && opens_an_object(text))) return {redact(at.leading(), hits)};
  if (!*parsed) return {hide_mentions(at, text, hits), true};
  const Node root = **parsed;

  ++depth_;
  Inside inside;
  if (root.is_container()) {
    own.rules.clear();
    own.splicer.begin(root);
    const Found found = [&own](Trail trail, const Change& change) {
      own.splicer.put(trail.back().node, trail.back().index < 0, change.text);
      for (const Rule* rule : change.rules) {
        if (!std::ranges::contains(own.rules, rule)) own.rules.push_back(rule);
      }
    };
    Run run{hits, found, false, trail_.size()};
    descend(root, at, run);
    if (!own.rules.empty()) {
      own.splicer.finish(own.text);
      inside.change = {own.rules, own.text, true};
    }
  } else {
    // A document that was turned into a JSON string twice.
    inside = mask_inside(at, root.text(), hits);
    if (inside.change && inside.change->is_within) {
      own.text.clear();
      json::append_string(own.text, *inside.change->text);
      inside.change->text = own.text;
    }
  }
  --depth_;
  return inside;
}

/// JSON that stands among other text, as in a log line, cannot be edited. So the whole string is
/// hidden if it has the name of a masked field, in quotes and before a colon.
std::optional<FieldWalk::Change> FieldWalk::hide_mentions(const State& at, std::string_view text,
                                                          HitSet& hits) {
  mentioned_.clear();
  for (auto colon = text.find(':'); colon != std::string_view::npos && mentioned_.empty();
       colon = text.find(':', colon + 1)) {
    const auto name = name_at_end(text.substr(0, colon));
    if (!name) continue;
    for (const Rule* rule : at.leading()) {
      if (!rule->is_allow_list && rule->paths.front().has_last_name(*name))
        mentioned_.push_back(rule);
    }
  }
  if (mentioned_.empty()) return std::nullopt;
  return redact(mentioned_, hits);
}

FieldWalk::Change FieldWalk::redact(Rules rules, HitSet& hits) {
  for (const Rule* rule : rules) rule->counter.note(rule->mask->treatment, hits);
  return {rules, redacted};
}

const Treatment& FieldWalk::treatment_of(Rules rules) {
  const Treatment* treatment = &rules.front()->mask->treatment;
  for (const Rule* rule : rules.subspan(1)) treatment = &rule->mask->treatment.with(treatment);
  return *treatment;
}

FieldWalk::Change FieldWalk::hide(const State& at, Rules rules,
                                  std::optional<std::string_view> text, HitSet& hits) {
  const Treatment& treatment = treatment_of(rules);
  for (const Rule* rule : rules) rule->counter.note(treatment, hits);
  if (treatment.kind == Treatment::Kind::Remove) return {rules, std::nullopt};
  if (treatment.kind == Treatment::Kind::Redact || !text) return {rules, redacted};
  // A hash or the end of a document would say something of the fields that are hidden inside it.
  if (!at.leading().empty() && json::starts_like_container(*text)) return {rules, redacted};
  text_ = treatment.apply(text::as_utf8(*text, text_));
  return {rules, text_};
}

}  // namespace sluice::mask

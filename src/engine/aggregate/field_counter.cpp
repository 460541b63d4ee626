#include "engine/aggregate/field_counter.h"

#include <algorithm>
#include <deque>
#include <map>

#include "base/core/ascii.h"
#include "base/json/parser.h"
#include "base/json/write.h"
#include "base/text/utf8.h"
#include "engine/aggregate/exact_number.h"
#include "engine/filter/target.h"
#include "engine/spill/counters.h"
#include "engine/spill/packing.h"

// A note has the value, the key, the number of headers, and each one's name and value.

namespace sluice::aggregate {
namespace {

using filter::TargetValue;
using json::Kind;

/// An object with more names than this is a map, whose keys are data.
constexpr std::size_t most_names = 2000;
constexpr std::size_t most_paths_walked = 10'000;
constexpr std::size_t longest_path = 512;
constexpr std::size_t longest_counted_value = 256;

enum class Content : char { Null, Text, MaybeJson };

void pack_content(std::string& out, Content content, std::string_view text) {
  spill::pack(out, content);
  spill::pack_text(out, text);
}

bool is_plain_name(std::string_view name, std::string_view others) {
  return !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, [&](char c) {
    return is_letter(c) || is_digit(c) || others.contains(c);
  });
}

std::string member_step(std::string_view name) {
  if (is_plain_name(name, "_")) return '.' + std::string(name);
  std::string step = "[";
  json::append_string(step, name);
  return step + ']';
}

std::string header_step(std::string_view name) {
  const std::string_view quote = is_plain_name(name, "_-.") ? "" : name.contains('"') ? "'" : "\"";
  return formatted("{0}{1}{0}", quote, name);
}

std::string json_of(TargetValue value) {
  std::string text;
  filter::append_json(text, value);
  return text;
}

std::string example_of(TargetValue value) {
  if (value.text.size() <= longest_counted_value) return json_of(value);
  std::size_t size = longest_counted_value;
  while (text::is_continuation(value.text[size])) --size;
  return json_of({Kind::String, formatted("{}…", value.text.substr(0, size))});
}

/// Counts the paths and values of one record after another.
class FieldWalker {
 public:
  explicit FieldWalker(spill::CounterMap& values) : values_(values) {}

  void add_record(Bytes& notes) {
    ++sample_.records;
    add_payload(notes, value_, value_paths_);
    add_payload(notes, key_, key_paths_);
    for (auto headers = spill::unpack<std::uint32_t>(notes); headers > 0; --headers) {
      const Bytes name = spill::unpack_text(notes);
      const bool is_null = spill::unpack<Content>(notes) == Content::Null;
      const TargetValue value{Kind::String, spill::unpack_text(notes)};
      if (Place* const place = member(headers_, name, header_step))
        add_value(*place, is_null ? TargetValue() : value);
    }
  }

  FieldSample finish() && {
    std::vector<std::vector<std::uint64_t>> counts(places_.size());
    for (std::size_t number = 0; number < values_.size(); ++number) {
      Bytes key = values_.key(number);
      counts[spill::unpack<std::uint32_t>(key)].push_back(values_.counter(number).count);
    }
    std::vector<std::uint64_t> taken_off;
    for (Place& place : places_) {
      taken_off.push_back(surplus(counts[place.number], max_counted_values));
      place.counts.error += taken_off.back();
      sample_.fields.emplace_back().first = std::move(place.counts);
    }
    for (std::size_t number = 0; number < values_.size(); ++number) {
      Bytes key = values_.key(number);
      const auto place = spill::unpack<std::uint32_t>(key);
      const auto kind = spill::unpack<Kind>(key);
      if (const std::uint64_t count = values_.counter(number).count; count > taken_off[place])
        sample_.fields[place].second.push_back({json_of({kind, key}), count - taken_off[place]});
    }
    std::erase_if(sample_.fields, [](const auto& field) { return field.first.count == 0; });
    return std::move(sample_);
  }

 private:
  struct Place {
    FieldCounts counts;
    std::uint32_t number = 0;
    /// The last record that had it, and that had it with each kind. Records count from 1.
    std::uint64_t last_record = 0;
    std::array<std::uint64_t, json_kinds> last_with{};
    std::map<std::string, Place*, std::less<>> members;
    Place* elements = nullptr;
    /// A member's name, in its parent's `members`.
    std::string_view name;
    /// The member that came first in it last time, and the one that came after it.
    Place* first_member = nullptr;
    Place* next_member = nullptr;
  };

  Place& add_place(std::string path) {
    const auto number = static_cast<std::uint32_t>(places_.size());
    return places_.emplace_back(FieldCounts{.path = std::move(path)}, number);
  }

  /// Null if there is no room for it.
  Place* add_child(const Place& parent, std::string_view step) {
    if (places_.size() < most_paths_walked && parent.members.size() < most_names &&
        parent.counts.path.size() + step.size() <= longest_path)
      return &add_place(parent.counts.path + std::string(step));
    sample_.more = true;
    return nullptr;
  }

  Place* member(Place& parent, std::string_view name, std::string (*step_of)(std::string_view)) {
    if (const auto known = parent.members.find(name); known != parent.members.end())
      return known->second;
    Place* const child = add_child(parent, step_of(name));
    if (child != nullptr) child->name = parent.members.emplace(name, child).first->first;
    return child;
  }

  void add_payload(Bytes& notes, Place& whole, Place& paths) {
    const auto content = spill::unpack<Content>(notes);
    const Bytes text = spill::unpack_text(notes);
    if (content == Content::Null) return add_value(whole, {});
    const auto parsed = content == Content::MaybeJson ? parser_.parse(text) : std::nullopt;
    // The paths of JSON that is past the parser's limits are left out.
    sample_.more = sample_.more || !parsed;
    const std::optional<json::Node> root = parsed.value_or(std::nullopt);
    if (!root) return add_value(whole, {Kind::String, text});
    if (!root->is_container() || &whole == &key_) add_value(whole, {root->kind(), root->text()});
    add_children(paths, *root);
  }

  void add_children(Place& parent, json::Node node) {
    const bool named = node.kind() == Kind::Object;
    Place** expected = named ? &parent.first_member : &parent.elements;
    for (const json::Node child : node.children()) {
      if (*expected == nullptr || (named && (*expected)->name != child.name().text())) {
        *expected =
            named ? member(parent, child.name().text(), member_step) : add_child(parent, "[*]");
      }
      Place* const place = *expected;
      if (place == nullptr) continue;
      if (named) expected = &place->next_member;
      add_value(*place, {child.kind(), child.text()});
      if (child.is_container()) add_children(*place, child);
    }
  }

  void add_value(Place& place, TargetValue value) {
    const std::uint64_t record = sample_.records;
    FieldCounts& counts = place.counts;
    const auto kind = static_cast<std::size_t>(value.kind);
    if (std::exchange(place.last_record, record) != record) ++counts.count;
    if (std::exchange(place.last_with[kind], record) != record) ++counts.types[kind];
    if (value.kind >= Kind::Array) return;
    if (!counts.example && value.kind != Kind::Null) counts.example = example_of(value);
    if (value.text.size() > longest_counted_value) {
      ++counts.error;
      return;
    }
    key_text_.clear();
    spill::pack(key_text_, place.number);
    spill::pack(key_text_, value.kind);
    const auto number = has_other_spelling(value) ? ExactNumber::parse(value.text) : std::nullopt;
    number ? key_text_ += number->text() : key_text_ += value.text;
    // The amount is the last record that had the value.
    spill::CounterValue& counter = values_.at(key_text_);
    if (std::exchange(counter.amount, record) != record) ++counter.count;
  }

  /// Whether it is a number that may not be spelled as `ExactNumber::text` would.
  static bool has_other_spelling(TargetValue value) {
    if (value.kind != Kind::Number) return false;
    const bool ends_in_zero = value.text.back() == '0';
    return std::ranges::any_of(
        value.text, [&](char c) { return is_letter(c) || (ends_in_zero && !is_digit(c)); });
  }

  FieldSample sample_;
  std::deque<Place> places_;
  Place& value_ = add_place("value");
  Place& value_paths_ = add_place("$");
  Place& key_ = add_place("key");
  Place& key_paths_ = add_place("key:$");
  Place& headers_ = add_place("header:");
  /// By a place's number, a kind and a text.
  spill::CounterMap& values_;
  std::string key_text_;
  json::Parser parser_;
};

}  // namespace

Result<> note_fields(record::RecordView& record, std::string& out) {
  std::string scratch;
  for (record::Payload* const payload : {&record.value(), &record.key()}) {
    const record::DecodedText& content = *SLUICE_TRY(payload->decode());
    if (payload == &record.key() && payload->repaired()) {
      pack_content(out, Content::Text, filter::bytes_as_text(*payload->bytes(), scratch));
      continue;
    }
    pack_content(out,
                 !content.text                                     ? Content::Null
                 : filter::may_be_json(content, payload->traits()) ? Content::MaybeJson
                                                                   : Content::Text,
                 content.text.value_or(""));
  }
  const auto headers = SLUICE_TRY(record.headers());
  spill::pack(out, static_cast<std::uint32_t>(headers.size()));
  for (const auto& [name, value] : headers) {
    spill::pack_text(out, text::as_utf8(name, scratch));
    pack_content(out, value ? Content::Text : Content::Null,
                 filter::bytes_as_text(value.value_or(""), scratch));
  }
  return {};
}

FieldSample count_fields(Bytes notes, spill::CounterMap& scratch) {
  scratch.clear();
  FieldWalker walker(scratch);
  while (!notes.empty()) walker.add_record(notes);
  return std::move(walker).finish();
}

}  // namespace sluice::aggregate

#include "engine/aggregate/value_key.h"

#include <algorithm>

#include "base/json/write.h"
#include "engine/spill/packing.h"

namespace sluice::aggregate {
namespace {

/// A number has its own form. Any other value is its text and a zero.
enum class ValueTag : char { Null = 1, Boolean, Number, String, Json };

/// Stands for a zero within a string. UTF-8 has no such byte.
constexpr char zero_within = '\xFF';

}  // namespace

void pack_value(std::string& out, const ExactNumber& number) {
  spill::pack(out, ValueTag::Number);
  number.pack(out);
}

void pack_value(std::string& out, filter::TargetValue value) {
  using json::Kind;
  if (value.kind == Kind::Number) {
    if (const auto number = ExactNumber::parse(value.text)) return pack_value(out, *number);
  }
  if (value.kind == Kind::String) {
    spill::pack(out, ValueTag::String);
    out += value.text;
    std::replace(out.end() - std::ssize(value.text), out.end(), '\0', zero_within);
  } else {
    spill::pack(out, value.kind == Kind::Null      ? ValueTag::Null
                     : value.kind == Kind::Boolean ? ValueTag::Boolean
                                                   : ValueTag::Json);
    filter::append_json(out, value);
  }
  out += '\0';
}

Bytes take_value(Bytes& key) {
  const Bytes start = key;
  if (spill::unpack<ValueTag>(key) == ValueTag::Number) {
    ExactNumber::unpack(key);
  } else {
    key.remove_prefix(key.find('\0') + 1);
  }
  return start.substr(0, start.size() - key.size());
}

std::string unpack_value(Bytes& key) {
  Bytes value = take_value(key);
  const auto tag = spill::unpack<ValueTag>(value);
  if (tag == ValueTag::Number) return ExactNumber::unpack(value).text();
  std::string text(value.substr(0, value.size() - 1));
  if (tag != ValueTag::String) return text;
  std::ranges::replace(text, zero_within, '\0');
  std::string quoted;
  json::append_string(quoted, text);
  return quoted;
}

}  // namespace sluice::aggregate

#include "engine/aggregate/stat_counters.h"

#include <ranges>

#include "engine/aggregate/value_key.h"
#include "engine/spill/packing.h"

namespace sluice::aggregate {
namespace {

using spill::CounterValue;
using Function = StatFunction::Kind;

/// A counter's amount holds this many digits of a least or greatest number.
constexpr std::size_t amount_digits = 36;

/// The digits as one integer, which compares as the numbers with the same `point` do.
__int128 to_amount(const ExactNumber& number) {
  __int128 amount = 0;
  for (std::size_t at = 0; at < amount_digits; ++at)
    amount = amount * 10 + (at < number.digits.size() ? number.digits[at] - '0' : 0);
  return number.negative ? -amount : amount;
}

ExactNumber from_amount(__int128 amount, std::int32_t point) {
  std::string digits(amount_digits, '0');
  __int128 rest = amount < 0 ? -amount : amount;
  for (char& digit : std::views::reverse(digits)) {
    digit = static_cast<char>('0' + static_cast<int>(rest % 10));
    rest /= 10;
  }
  return ExactNumber::of(amount < 0, std::move(digits), point);
}

}  // namespace

bool count_value(StatFunction function, filter::TargetValue value, std::uint64_t times,
                 std::string& key, spill::CounterMap& counters) {
  const std::size_t start = key.size();
  const auto add = [&](const CounterValue& counter) {
    counters.add(key, counter);
    key.resize(start);
  };
  if (function.kind == Function::Distinct) {
    pack_value(key, value);
    add({.count = times});
    return true;
  }
  const auto number = ExactNumber::parse(value.text);
  if (!number) return false;

  if (function.kind == Function::Percentile) {
    add({.count = times});
    pack_value(key, *number);
    add({.count = times});
  } else if (function.kind == Function::Sum || function.kind == Function::Average) {
    if (!ExactSum::takes(*number)) return false;
    std::uint64_t uncounted = times;
    ExactSum::cut(*number, [&](std::int32_t place, std::int64_t limb) {
      spill::pack(key, place);
      add({.amount = __int128{limb} * times, .count = std::exchange(uncounted, 0)});
    });
  } else if (number->digits.size() > amount_digits) {
    pack_value(key, *number);
    add({.count = times});
  } else {
    spill::pack(key, number->point);
    const bool least = function.kind == Function::Min;
    add({to_amount(*number), times,
         least ? CounterValue::Keeps::Least : CounterValue::Keeps::Greatest});
  }
  return true;
}

void StatReader::add(Bytes ending, const CounterValue& counter) {
  switch (function_.kind) {
    case Function::Sum:
    case Function::Average:
      sum_.add(spill::unpack<std::int32_t>(ending), counter.amount);
      count_ += counter.count;
      break;
    case Function::Min:
    case Function::Max:
      offer_extreme(ending, counter);
      break;
    case Function::Distinct:
      ++count_;
      break;
    case Function::Percentile:
      if (ending.empty()) {
        rank_ = (counter.count * function_.percent + 99) / 100;
      } else if (count_ < rank_) {
        count_ += counter.count;
        found_ = ending;
      }
      break;
  }
}

void StatReader::offer_extreme(Bytes ending, const CounterValue& counter) {
  std::string offered(ending);
  if (counter.keeps != CounterValue::Keeps::Sum) {
    offered.clear();
    pack_value(offered, from_amount(counter.amount, spill::unpack<std::int32_t>(ending)));
  }
  if (found_.empty() || (offered < found_) == (function_.kind == Function::Min))
    found_ = std::move(offered);
}

std::string StatReader::result() const {
  if (function_.kind == Function::Distinct) return std::to_string(count_);
  if (Bytes found = found_; !found.empty()) return unpack_value(found);
  if (count_ == 0) return "null";
  const ExactNumber total = sum_.total();
  return (function_.kind == Function::Sum ? total : total.divided_by(count_)).text();
}

}  // namespace sluice::aggregate

#include "engine/produce/template.h"

#include <utility>

#include "base/core/strings.h"

namespace sluice::produce {
namespace {

std::mt19937_64 seeded() {
  std::random_device device;
  std::seed_seq seed{device(), device(), device(), device(), device(), device()};
  return std::mt19937_64(seed);
}

}  // namespace

Variables::Variables() : generator_(seeded()) {}

void Variables::advance() {
  ++counter_;
  time_.reset();
  uuid_.clear();
}

void Variables::widen(std::uint64_t records) {
  counter_ = records - 1;
  widest_ = true;
}

Timestamp Variables::time() {
  if (!time_) time_ = current_time();
  return *time_;
}

std::string_view Variables::uuid() {
  if (!uuid_.empty()) return uuid_;
  // Version 4: every x is random, and y is 8, 9, a or b.
  uuid_ = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";
  constexpr std::string_view digits = "0123456789abcdef";
  std::uint64_t bits = 0;
  unsigned used = 0;
  for (char& place : uuid_) {
    if (place != 'x' && place != 'y') continue;
    bits = used++ % 16 == 0 ? generator_() : bits >> 4;
    place = digits[place == 'x' ? bits % 16 : 8 + bits % 4];
  }
  return uuid_;
}

std::int64_t Variables::random(std::int64_t least, std::int64_t most) {
  if (widest_) return std::to_string(least).size() > std::to_string(most).size() ? least : most;
  return std::uniform_int_distribution(least, most)(generator_);
}

Result<Template::Step> Template::parse_variable(std::string_view name) {
  if (name == "counter") return Step{.variable = Variable::Counter};
  if (name == "uuid") return Step{.variable = Variable::Uuid};
  if (name == "timestamp") return Step{.variable = Variable::Milliseconds};
  if (name == "now") return Step{.variable = Variable::Now};
  const auto pieces = split(name, ':');
  if (pieces.empty() || pieces.front() != "random") {
    return fail(Fault::Invalid,
                "unknown variable: there are ${{counter}}, ${{uuid}}, ${{timestamp}}, ${{now}} and "
                "${{random:MIN:MAX}}, and $${{ is a literal ${{");
  }
  const auto bound = [&](std::size_t index) {
    return pieces.size() == 3 ? parse_integer<std::int64_t>(trim(pieces[index])) : std::nullopt;
  };
  if (!bound(1) || !bound(2) || bound(1) > bound(2))
    return fail(Fault::Invalid, "${{random:MIN:MAX}} takes two whole numbers, the smaller first");
  return Step{.variable = Variable::Random, .least = *bound(1), .most = *bound(2)};
}

Result<Template> Template::parse(std::string_view text) {
  Template parsed;
  for (auto at = text.find("${"); at != std::string_view::npos; at = text.find("${")) {
    const std::string_view before = text.substr(0, at);
    parsed.tail_ += before;
    text.remove_prefix(at + 2);
    if (before.ends_with('$')) {
      parsed.tail_ += '{';
      continue;
    }
    const std::size_t end = text.find('}');
    if (end == std::string_view::npos)
      return fail(Fault::Invalid, "a ${{ is never closed; $${{ is a literal ${{");
    parsed.steps_.push_back(SLUICE_TRY(parse_variable(text.substr(0, end))));
    parsed.steps_.back().text = std::exchange(parsed.tail_, {});
    text.remove_prefix(end + 1);
  }
  parsed.tail_ += text;
  return parsed;
}

std::string Template::escaped(std::string_view text) {
  std::string out;
  for (auto at = text.find("${"); at != std::string_view::npos; at = text.find("${")) {
    out.append(text.substr(0, at)).append("$${");
    text.remove_prefix(at + 2);
  }
  return out += text;
}

std::string_view Template::expand(Variables& variables, std::string& scratch) const {
  if (!varies()) return tail_;
  scratch.clear();
  for (const Step& step : steps_) {
    scratch += step.text;
    switch (step.variable) {
      case Variable::Counter:
        scratch += std::to_string(variables.counter());
        break;
      case Variable::Uuid:
        scratch += variables.uuid();
        break;
      case Variable::Milliseconds:
        scratch += std::to_string(variables.time());
        break;
      case Variable::Now:
        append_utc_time(scratch, variables.time());
        break;
      case Variable::Random:
        scratch += std::to_string(variables.random(step.least, step.most));
        break;
    }
  }
  return scratch += tail_;
}

}  // namespace sluice::produce

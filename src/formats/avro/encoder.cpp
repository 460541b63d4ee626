#include "formats/avro/encoder.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/core/spelling.h"
#include "base/core/uuid.h"
#include "formats/avro/binary.h"
#include "formats/avro/scalar.h"
#include "formats/schema/document.h"

namespace sluice::avro {
namespace {

using json::Node;
using schema::DocumentPath;

/// The most values that one default may grow to, through the defaults of its own fields.
constexpr std::size_t max_default_values = 100'000;

/// What writing a value in some way gives up. Less is better, and each count outweighs the next.
struct Cost {
  /// Values left out, as the schema has no field for them.
  std::size_t lost = 0;
  /// Values that reading would show in another way, or add.
  std::size_t changed = 0;
  /// Omitted fields that become null.
  std::size_t nulled = 0;
  /// Values that would read the same, but as a less usual type.
  std::size_t unusual = 0;

  Cost& operator+=(Cost other) {
    lost += other.lost;
    changed += other.changed;
    nulled += other.nulled;
    unusual += other.unusual;
    return *this;
  }
  auto operator<=>(const Cost&) const = default;
};

Cost cost_of(Match match) {
  if (match == Match::Exact) return {};
  if (match == Match::Secondary) return {.unusual = 1};
  return {.changed = match == Match::Respelled ? 1U : 2U};
}

/// One way to take a union's value: as it is, or as the member of an object that names the branch.
struct Reading {
  std::size_t branch;
  bool wrapped;
  Cost cost;
};

bool has_shape(const AvroType& type, Node value) {
  switch (type.kind) {
    case AvroKind::Null:
      return value.kind() == json::Kind::Null;
    case AvroKind::Array:
      return value.kind() == json::Kind::Array;
    case AvroKind::Map:
    case AvroKind::Record:
      return value.kind() == json::Kind::Object;
    default:
      return !value.is_container() && value.kind() != json::Kind::Null;
  }
}

/// The readings worth trying, wrapped ones first.
std::vector<Reading> readings_of(const AvroType& type, Node value, ValueOrigin origin) {
  std::vector<Reading> readings;
  std::string_view name;
  if (origin == ValueOrigin::Input && value.kind() == json::Kind::Object &&
      value.children().count() == 1) {
    name = (*value.children().begin()).name().text();
    const bool full = std::ranges::contains(type.inner, name, &AvroType::name);
    for (std::size_t index = 0; index < type.inner.size(); ++index) {
      const AvroType& branch = *type.inner[index];
      // A null is never wrapped, so a member called "null" is a field or a key.
      if (branch.kind == AvroKind::Null) continue;
      if (name == (full ? branch.name : branch.short_name())) readings.push_back({index, true});
    }
  }
  const bool wrapped = !readings.empty();
  for (std::size_t index = 0; index < type.inner.size(); ++index) {
    const AvroType& branch = *type.inner[index];
    // A record must not swallow a faulty wrapped value as a field that it lacks.
    if (wrapped && branch.kind == AvroKind::Record && !branch.positions.contains(name)) continue;
    if (has_shape(branch, value)) readings.push_back({index, false});
  }
  return readings;
}

/// A wrapped reading gives way only to one that loses less.
bool is_better(const Reading& later, const Reading& earlier) {
  if (earlier.wrapped && !later.wrapped) return later.cost.lost < earlier.cost.lost;
  return later.cost < earlier.cost;
}

/// How much `value` resembles a branch. When all readings fail, the error of the likest is
/// reported.
std::size_t likeness(const AvroType& branch, const Reading& reading, Node value) {
  if (reading.wrapped) return std::numeric_limits<std::size_t>::max();
  if (branch.kind != AvroKind::Record) return 0;
  return std::ranges::count_if(value.children(), [&](Node member) {
    return branch.positions.contains(member.name().text());
  });
}

[[gnu::noinline]] std::unexpected<Error> required(const AvroType& type, const DocumentPath& place) {
  return place.refuse("{} is required", describe(type));
}

[[gnu::noinline]] std::unexpected<Error> no_field(const AvroType& type, std::string_view name,
                                                  const DocumentPath& place) {
  std::vector<std::string> names;
  names.reserve(type.fields.size());
  for (const AvroField& field : type.fields) names.emplace_back(field.name);
  const auto near = near_name(name, names);
  return place.member(name).refuse("{} has no such field{}", type.name,
                                   near ? formatted("; did you mean {}?", *near) : "");
}

[[gnu::noinline]] std::unexpected<Error> given_twice(std::string_view name,
                                                     const DocumentPath& place) {
  return place.member(name).refuse("the field is given twice");
}

class Encoder {
 public:
  /// With `unknown`, members that the schema lacks are listed there and left out.
  Encoder(std::string& out, schema::Warnings& warnings,
          std::vector<schema::UnknownMember>* unknown = nullptr)
      : out_(out), warnings_(warnings), unknown_(unknown) {}

  /// `depth` counts as the decoder does, so that what is written is not too deep to read.
  Result<Cost> write(const AvroType& type, Node value, const DocumentPath& place,
                     std::size_t depth) {
    if (origin_ == ValueOrigin::Default && ++default_values_ > max_default_values) {
      return fail(Fault::Limit, "a default is too large");
    }
    if (type.kind == AvroKind::Union) return write_union(type, value, place, depth);
    if (!has_shape(type, value)) return required(type, place);
    if (!value.is_container()) return write_scalar(type, value, place);
    if (depth >= json::max_depth) return too_deep();
    if (type.kind == AvroKind::Record) return write_record(type, value, place, depth + 1);
    return write_collection(type, value, place, depth + 1);
  }

 private:
  static std::unexpected<Error> too_deep() {
    return fail(schema::at_path("$", {Fault::Limit, "the value is nested too deeply"}));
  }

  [[gnu::noinline]] Result<Cost> write_scalar(const AvroType& type, Node value,
                                              const DocumentPath& place) {
    const auto match = append_scalar(type, value, origin_, out_);
    if (!match) return required(type, place);
    if (type.kind == AvroKind::String && type.logical == Logical::Uuid &&
        !parse_uuid(value.text())) {
      warn(type, place, "the string is not a UUID, and was written as it is");
    }
    return cost_of(*match);
  }

  [[gnu::noinline]] void note_unknown(Node member, const DocumentPath& place) {
    unknown_->push_back({member, place.member(member.name().text()).spelled()});
  }

  /// Warns once for each type, however many items of an array repeat the mistake.
  [[gnu::noinline]] void warn(const AvroType& type, const DocumentPath& place,
                              std::string_view text) {
    if (trying_ || origin_ == ValueOrigin::Default || !warned_.insert(&type).second) return;
    warnings_.push_back(formatted("{}: {}", place.spelled(), text));
  }

  Result<Cost> write_collection(const AvroType& type, Node value, const DocumentPath& place,
                                std::size_t depth) {
    if (!value.children().empty()) append_size(out_, value.children().count());
    Cost cost;
    std::size_t index = 0;
    for (const Node item : value.children()) {
      const bool keyed = type.kind == AvroKind::Map;
      if (keyed) append_bytes(out_, item.name().text());
      const DocumentPath here = keyed ? place.member(item.name().text()) : place.element(index++);
      cost += SLUICE_TRY(write(*type.inner.front(), item, here, depth));
    }
    append_size(out_, 0);
    return cost;
  }

  Result<Cost> write_record(const AvroType& type, Node value, const DocumentPath& place,
                            std::size_t depth) {
    Cost cost;
    std::vector<std::optional<Node>> members(type.fields.size());
    for (const Node member : value.children()) {
      const std::string_view name = member.name().text();
      if (const auto found = type.positions.find(name); found != type.positions.end()) {
        if (members[found->second] && origin_ == ValueOrigin::Input)
          return given_twice(name, place);
        members[found->second] = member;
      } else if (origin_ == ValueOrigin::Input) {
        if (unknown_ == nullptr) return no_field(type, name, place);
        cost.lost += member.token()->extent();
        if (!trying_) note_unknown(member, place);
      }
    }
    for (std::size_t index = 0; index < members.size(); ++index) {
      const AvroField& field = type.fields[index];
      const DocumentPath here = place.member(field.name);
      cost += SLUICE_TRY(members[index] ? write(*field.type, *members[index], here, depth)
                                        : write_omitted(field, here, depth));
    }
    return cost;
  }

  /// Null comes before a default, so that text with its nulls hidden writes back the same.
  Result<Cost> write_omitted(const AvroField& field, const DocumentPath& place, std::size_t depth) {
    const AvroType& type = *field.type;
    if (origin_ == ValueOrigin::Default && field.preset)
      return write(type, *field.preset, place, depth);
    if (type.kind == AvroKind::Null) return Cost{.nulled = 1};
    const auto null = std::ranges::find(type.inner, AvroKind::Null, &AvroType::kind);
    if (type.kind == AvroKind::Union && null != type.inner.end()) {
      append_size(out_, null - type.inner.begin());
      return Cost{.nulled = 1};
    }
    if (!field.preset) return required(type, place);

    origin_ = ValueOrigin::Default;
    default_values_ = 0;
    const auto written = write(type, *field.preset, place, depth);
    origin_ = ValueOrigin::Input;
    if (written) return Cost{.changed = 1};
    return place.refuse("{} is required, as the schema's default is {}", describe(type),
                        written.error().fault == Fault::Limit ? "too large" : "not one");
  }

  Result<Cost> write_union(const AvroType& type, Node value, const DocumentPath& place,
                           std::size_t depth) {
    const std::vector<Reading> readings = readings_of(type, value, origin_);
    if (readings.empty()) return required(type, place);
    if (readings.size() == 1) return write_branch(type, readings.front(), value, place, depth);

    // Each choice is made once and its cost reused, or nested unions would take exponential time.
    const std::pair key(&type, value.token());
    auto known = choices_.find(key);
    if (known == choices_.end()) {
      known = choices_.emplace(key, choose(type, readings, value, place, depth)).first;
    }
    const Result<Reading>& choice = known->second;
    if (!choice) return fail(choice.error());
    if (trying_) return choice->cost;
    return write_branch(type, *choice, value, place, depth);
  }

  Result<Reading> choose(const AvroType& type, std::span<const Reading> readings, Node value,
                         const DocumentPath& place, std::size_t depth) {
    const bool was_trying = std::exchange(trying_, true);
    const std::size_t size = out_.size();
    std::optional<Reading> best;
    std::optional<Error> nearest;
    std::size_t nearest_likeness = 0;
    for (Reading reading : readings) {
      auto cost = write_branch(type, reading, value, place, depth);
      out_.resize(size);
      if (cost) {
        reading.cost = *cost;
        if (!best || is_better(reading, *best)) best = reading;
        // A default is of the first branch that can take it.
        if (origin_ == ValueOrigin::Default || best->cost == Cost()) break;
      } else if (const std::size_t like = likeness(*type.inner[reading.branch], reading, value);
                 !nearest || like > nearest_likeness) {
        nearest = std::move(cost).error();
        nearest_likeness = like;
      }
    }
    trying_ = was_trying;
    if (best) return *best;
    if (!value.is_container()) return required(type, place);
    return fail(*std::move(nearest));
  }

  Result<Cost> write_branch(const AvroType& type, const Reading& reading, Node value,
                            const DocumentPath& place, std::size_t depth) {
    const AvroType& branch = *type.inner[reading.branch];
    if (branch.kind != AvroKind::Null && ++depth > json::max_depth) return too_deep();
    append_size(out_, reading.branch);
    if (!reading.wrapped) return write(branch, value, place, depth);
    const Node member = *value.children().begin();
    return write(branch, member, place.member(member.name().text()), depth);
  }

  std::string& out_;
  schema::Warnings& warnings_;
  std::vector<schema::UnknownMember>* unknown_;
  /// Whether only the cost is wanted, and the bytes will be taken back.
  bool trying_ = false;
  ValueOrigin origin_ = ValueOrigin::Input;
  std::size_t default_values_ = 0;
  std::map<std::pair<const AvroType*, const json::Token*>, Result<Reading>> choices_;
  std::set<const AvroType*> warned_;
};

}  // namespace

Result<> encode(const AvroType& type, Node value, std::string& out, schema::Warnings& warnings) {
  const std::size_t size = out.size();
  const std::size_t warned = warnings.size();
  auto written = Encoder(out, warnings).write(type, value, DocumentPath(), 0);
  if (written) return {};
  out.resize(size);
  warnings.resize(warned);
  return fail(std::move(written).error());
}

std::vector<schema::UnknownMember> unknown_members_in(const AvroType& type, Node value) {
  std::string out;
  schema::Warnings warnings;
  std::vector<schema::UnknownMember> unknown;
  std::ignore = Encoder(out, warnings, &unknown).write(type, value, DocumentPath(), 0);
  return unknown;
}

}  // namespace sluice::avro

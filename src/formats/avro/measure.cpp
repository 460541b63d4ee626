#include "formats/avro/schema.h"

#include <algorithm>

namespace sluice::avro {
namespace {

/// A weight or depth that is more than any data is allowed, and far from overflowing.
constexpr std::uint64_t endless = std::uint64_t{1} << 56;

/// What any value or field name weighs at least: `null` and a comma, or a name's quotes, colon and
/// comma with a little to spare.
constexpr std::uint64_t least_weight = 5;

void measure_record(AvroType& record) {
  std::uint64_t weight = least_weight;
  std::uint64_t depth = 1;
  for (const AvroField& field : record.fields) {
    weight = std::min(endless, weight + field.name.size() + least_weight + field.type->weight);
    depth = std::max(depth, field.type->depth + 1);
  }
  record.weight = weight;
  record.depth = depth;
}

void measure_other(AvroType& type) {
  std::size_t longest = 0;
  for (const std::string_view symbol : type.symbols) longest = std::max(longest, symbol.size());
  type.weight = least_weight + longest;
  type.depth = type.kind == AvroKind::Array || type.kind == AvroKind::Map ? 1 : 0;
}

}  // namespace

void measure(std::deque<AvroType>& types) {
  // A record waits for the records that are its fields. Those in a cycle wait for ever.
  struct Wait {
    std::size_t fields = 0;
    std::vector<AvroType*> holders;
  };
  std::map<const AvroType*, Wait> waits;
  std::vector<AvroType*> ready;
  for (AvroType& type : types) {
    if (type.kind != AvroKind::Record) {
      measure_other(type);
      continue;
    }
    type.weight = type.depth = endless;
    for (const AvroField& field : type.fields) {
      if (field.type->kind != AvroKind::Record) continue;
      waits[field.type].holders.push_back(&type);
      ++waits[&type].fields;
    }
    if (waits[&type].fields == 0) ready.push_back(&type);
  }
  while (!ready.empty()) {
    AvroType* const record = ready.back();
    ready.pop_back();
    measure_record(*record);
    for (AvroType* const holder : waits[record].holders) {
      if (--waits[holder].fields == 0) ready.push_back(holder);
    }
  }
}

}  // namespace sluice::avro

#include "formats/avro/blanks.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <vector>

#include "formats/avro/binary.h"

namespace sluice::avro {
namespace {

using namespace std::string_view_literals;

bool is_empty_enum(const AvroType& type) {
  return type.kind == AvroKind::Enum && type.symbols.empty();
}

/// A branch of the union whose blank needs no other type's.
std::optional<std::size_t> simple_branch(const AvroType& either) {
  const auto& branches = either.inner;
  auto found = std::ranges::find(branches, AvroKind::Null, &AvroType::kind);
  if (found == branches.end()) {
    found = std::ranges::find_if(branches, [](const AvroType* branch) {
      return branch->kind != AvroKind::Record && !is_empty_enum(*branch);
    });
  }
  if (found == branches.end()) return std::nullopt;
  return found - branches.begin();
}

/// What follows the length of a bytes or string. Java's readers refuse a decimal with no digits.
Bytes blank_content(Logical logical) {
  if (logical == Logical::Uuid) return "00000000-0000-0000-0000-000000000000";
  if (logical == Logical::Decimal) return "\0"sv;
  if (logical == Logical::BigDecimal) return "\2\0\0"sv;
  return "";
}

}  // namespace

Blanks::Blanks(const AvroSchema& schema) {
  // A record waits for all its fields, and a union for any branch. So no blank contains itself.
  struct Holder {
    const AvroType* type;
    std::size_t position;
  };
  std::map<const AvroType*, std::vector<Holder>> holders;
  std::map<const AvroType*, std::size_t> missing;
  std::deque<const AvroType*> ready;
  for (const AvroType& type : schema.types) {
    for (const AvroField& field : type.fields)
      holders[field.type].push_back({&type, missing[&type]++});
    if (type.kind != AvroKind::Union) {
      if (type.fields.empty() && !is_empty_enum(type)) ready.push_back(&type);
    } else if (const auto branch = simple_branch(type)) {
      branches_[&type] = *branch;
      ready.push_back(&type);
    } else {
      std::size_t position = 0;
      for (const AvroType* const record : type.inner)
        holders[record].push_back({&type, position++});
    }
  }
  for (; !ready.empty(); ready.pop_front()) {
    for (const auto [holder, position] : holders[ready.front()]) {
      const bool settled = holder->kind == AvroKind::Union
                               ? branches_.emplace(holder, position).second
                               : --missing[holder] == 0;
      if (settled) ready.push_back(holder);
    }
  }
}

bool Blanks::append(const AvroType& type, std::size_t levels, std::uint64_t& budget,
                    std::string& out) const {
  if (type.size >= budget || type.depth > levels) return false;
  budget -= type.size + 1;
  switch (type.kind) {
    case AvroKind::Null:
      break;
    case AvroKind::Boolean:
    case AvroKind::Int:
    case AvroKind::Long:
    case AvroKind::Enum:
    case AvroKind::Array:
    case AvroKind::Map:
      out += '\0';
      break;
    case AvroKind::Float:
      append_stored(out, 0.0F);
      break;
    case AvroKind::Double:
      append_stored(out, 0.0);
      break;
    case AvroKind::Fixed:
      out.append(type.size, '\0');
      break;
    case AvroKind::Bytes:
    case AvroKind::String:
      append_bytes(out, blank_content(type.logical));
      break;
    case AvroKind::Union: {
      const std::size_t branch = branches_.at(&type);
      append_size(out, branch);
      return append(*type.inner[branch], levels, budget, out);
    }
    case AvroKind::Record:
      return std::ranges::all_of(type.fields, [&](const AvroField& field) {
        return append(*field.type, levels - 1, budget, out);
      });
  }
  return true;
}

}  // namespace sluice::avro

#include "serde/serde.h"

#include <vector>

#include "base/strings.h"
#include "serde/hex.h"
#include "serde/integer.h"

namespace sluice::serde {

Result<SerdePtr> find(std::string_view name) {
  static const std::vector<SerdePtr> all{
      string_serde(),
      std::make_shared<IntegerSerde<std::int32_t>>(),
      std::make_shared<IntegerSerde<std::int64_t>>(),
      std::make_shared<IntegerSerde<std::uint32_t>>(),
      std::make_shared<IntegerSerde<std::uint64_t>>(),
      std::make_shared<HexSerde>(),
      std::make_shared<IntegerSerde<std::int16_t>>(),
  };
  std::vector<std::string> names;
  for (const SerdePtr& serde : all) {
    if (serde->name() == name) return serde;
    names.emplace_back(serde->name());
  }
  return fail(Fault::Invalid, "there is no serde named \"{}\"; choose one of {}", name,
              join(names, ", "));
}

bool looks_registry_framed(Bytes bytes) {
  // Registries count their ids up from 1, or from 100,001.
  constexpr std::int32_t unlikely_id = 1 << 24;
  if (bytes.size() <= 1 + sizeof(std::int32_t) || bytes.front() != 0) return false;
  const auto id = load_big_endian<std::int32_t>(&bytes[1]);
  return id > 0 && id < unlikely_id;
}

}  // namespace sluice::serde

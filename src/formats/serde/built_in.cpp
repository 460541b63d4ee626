#include "formats/serde/built_in.h"

#include <algorithm>
#include <vector>

#include "formats/serde/base64.h"
#include "formats/serde/consumer_offsets.h"
#include "formats/serde/hex.h"
#include "formats/serde/msgpack.h"
#include "formats/serde/number.h"
#include "formats/serde/protobuf_raw.h"
#include "formats/serde/uuid.h"

namespace sluice::serde {

std::span<const SerdePtr> built_in() {
  static const std::vector<SerdePtr> all{
      string_serde(),
      std::make_shared<IntegerSerde<std::int32_t>>(),
      std::make_shared<IntegerSerde<std::int64_t>>(),
      std::make_shared<IntegerSerde<std::uint32_t>>(),
      std::make_shared<IntegerSerde<std::uint64_t>>(),
      std::make_shared<HexSerde>(),
      std::make_shared<MsgpackSerde>(),
      std::make_shared<ProtobufRawSerde>(),
      std::make_shared<ConsumerOffsetsSerde>(),
      std::make_shared<IntegerSerde<std::int16_t>>(),
      std::make_shared<RealSerde<float>>(),
      std::make_shared<RealSerde<double>>(),
      std::make_shared<UuidSerde>(),
      std::make_shared<Base64Serde>(),
  };
  return all;
}

SerdePtr find(std::string_view name) {
  const auto found = std::ranges::find(built_in(), name, &Serde::name);
  return found != built_in().end() ? *found : nullptr;
}

bool never_shows_numbers(std::string_view name) {
  static const auto names = [] {
    std::vector<std::string_view> found;
    for (const SerdePtr& serde : built_in()) {
      if (serde->traits().never_numbers) found.push_back(serde->name());
    }
    return found;
  }();
  return std::ranges::contains(names, name);
}

}  // namespace sluice::serde

#include "formats/serde/auto_serde.h"

#include <utility>

#include "formats/serde/registry_serde.h"

namespace sluice::serde {
namespace {

class NoRegistry final : public Serde {
 public:
  [[nodiscard]] std::string_view name() const override { return registry_name; }

  [[nodiscard]] Result<Decoded> decode(const DecodeInput& /*input*/,
                                       Scratch& /*scratch*/) const override {
    return Decoded{.note = "no registry is configured"};
  }
};

}  // namespace

AutoSerde::AutoSerde(SerdePtr registry)
    : has_registry_(registry != nullptr),
      framed_(registry ? std::move(registry) : std::make_shared<NoRegistry>()) {}

bool AutoSerde::is_framed(const DecodeInput& input) {
  return looks_registry_framed(input.bytes) || !marker_header(input).empty();
}

Result<Decoded> AutoSerde::decode(const DecodeInput& input, Scratch& scratch) const {
  return (is_framed(input) ? framed_ : string_serde())->decode(input, scratch);
}

SerdePicker::SerdePicker(const Serdes& serdes) {
  const auto* const key = serdes.key->as_auto();
  const auto* const value = serdes.value->as_auto();
  keys_ = key != nullptr;
  values_ = value != nullptr;
  for (std::size_t index = 0; index < serdes_.size(); ++index) {
    serdes_[index] = serdes;
    if (keys_) serdes_[index].key = index / 2 == 1 ? key->framed() : string_serde();
    if (values_) serdes_[index].value = index % 2 == 1 ? value->framed() : string_serde();
  }
}

}  // namespace sluice::serde

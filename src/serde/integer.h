#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <limits>
#include <string>

#include "base/strings.h"
#include "serde/serde.h"

namespace sluice::serde {

/// A big-endian integer, as Kafka's own serializers write it.
template <std::integral T>
class IntegerSerde final : public Serde {
 public:
  [[nodiscard]] std::string_view name() const override { return name_; }

  [[nodiscard]] Result<Decoded> decode(const Input& input, Scratch& scratch) const override {
    const std::size_t size = input.bytes.size();
    std::string& note = scratch.note;
    note.clear();
    if (size < sizeof(T)) {
      note.append(name_).append(" needs ").append(std::to_string(sizeof(T)));
      note.append(" bytes and found ").append(std::to_string(size));
      return Decoded{.note = note};
    }
    if (size > sizeof(T)) {
      note.append(name_).append(" left ").append(std::to_string(size - sizeof(T)));
      note.append(" of ").append(std::to_string(size)).append(" bytes unread");
    }
    std::array<char, std::numeric_limits<T>::digits10 + 2> digits{};
    const T value = load_big_endian<T>(&input.bytes.front());
    scratch.text.assign(digits.data(),
                        std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
    return Decoded{.text = scratch.text, .note = note};
  }

  [[nodiscard]] Result<std::string> encode(std::string_view text) const override {
    text = trim(text);
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    const std::optional<T> value = parse_integer<T>(text);
    if (!value) {
      return fail(Fault::Invalid, "{} takes a whole number from {} to {}", name_,
                  std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
    }
    std::string bytes;
    append_big_endian(bytes, *value);
    return bytes;
  }

 private:
  std::string name_ = formatted("{}int{}", std::signed_integral<T> ? "" : "u", 8 * sizeof(T));
};

}  // namespace sluice::serde

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/bytes.h"
#include "sluice/wire/message.h"

// Generated tables describe each message's struct, and one encoder and one decoder interpret them.
// That builds many times faster than code for each message would.

namespace sluice::wire {

enum class FieldKind : std::uint8_t {
  Bool,
  Number,  ///< Any integer, error code or float: `TypeLayout::size` bytes, big-endian on the wire.
  Uuid,
  String,    ///< `std::string`
  Blob,      ///< `std::string`, with a longer length field
  Records,   ///< `Bytes`
  Array,     ///< `std::vector`
  Nullable,  ///< `std::optional`
  Struct,
};

struct TypeLayout;

struct FieldLayout {
  std::string_view name;
  std::size_t offset = 0;
  const TypeLayout* type = nullptr;
  Versions versions;
  Versions nullable;
  /// Set for tagged fields only, which are written unless they hold their default.
  bool (*is_default)(const void* owner) = nullptr;
  std::uint32_t tag = 0;

  [[nodiscard]] bool tagged() const { return is_default != nullptr; }
};

/// The elements of a vector, or the one or none of an optional.
struct Elements {
  const char* data = nullptr;
  std::size_t count = 0;
};

struct TypeLayout {
  FieldKind kind = FieldKind::Struct;
  std::size_t size = 0;

  // Arrays and nullables.
  const TypeLayout* element = nullptr;
  Elements (*elements)(const void* container) = nullptr;
  void* (*add)(void* container) = nullptr;
  void (*clear)(void* container) = nullptr;

  // Structs. Tagged fields come last, in rising order of tag.
  std::span<const FieldLayout> fields;
  std::size_t unknown_tags_offset = 0;
};

struct MessageLayout {
  std::string_view name;
  const TypeLayout* type = nullptr;
  Versions versions;
  Version first_flexible_version = never_flexible;
  /// A default message, for code that learns the API only at run time.
  std::shared_ptr<void> (*make)() = nullptr;
};

struct Api {
  ApiKey key;
  std::string_view name;
  const MessageLayout* request;
  const MessageLayout* response;
};

/// Every API that the definitions know, in order of key.
std::span<const Api> apis();

/// Null for an unknown key.
const Api* find_api(ApiKey key);

/// `Fault::Unsupported` unless the definitions know `version`.
Result<> check_version(const MessageLayout& layout, Version version);

/// Copies a number between the wire's byte order and this machine's.
inline void copy_swapping_order(Bytes from, char* to) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    to[i] = from[std::endian::native == std::endian::big ? i : from.size() - 1 - i];
  }
}

// The pieces that generated tables are made of.

template <typename T>
inline constexpr TypeLayout number_type{.kind = FieldKind::Number, .size = sizeof(T)};
inline constexpr TypeLayout bool_type{.kind = FieldKind::Bool, .size = sizeof(bool)};
inline constexpr TypeLayout uuid_type{.kind = FieldKind::Uuid, .size = sizeof(Uuid)};
inline constexpr TypeLayout string_type{.kind = FieldKind::String, .size = sizeof(std::string)};
inline constexpr TypeLayout bytes_type{.kind = FieldKind::Blob, .size = sizeof(std::string)};
inline constexpr TypeLayout records_type{.kind = FieldKind::Records, .size = sizeof(Bytes)};

template <typename T, const TypeLayout& Element>
inline constexpr TypeLayout array_type{
    .kind = FieldKind::Array,
    .size = sizeof(std::vector<T>),
    .element = &Element,
    .elements =
        [](const void* container) {
          const auto& items = *static_cast<const std::vector<T>*>(container);
          return Elements{reinterpret_cast<const char*>(items.data()), items.size()};
        },
    .add = [](void* container) -> void* {
      return &static_cast<std::vector<T>*>(container)->emplace_back();
    }};

template <typename T, const TypeLayout& Element>
inline constexpr TypeLayout nullable_type{
    .kind = FieldKind::Nullable,
    .size = sizeof(std::optional<T>),
    .element = &Element,
    .elements =
        [](const void* container) {
          const auto& item = *static_cast<const std::optional<T>*>(container);
          return item ? Elements{reinterpret_cast<const char*>(&*item), 1} : Elements{};
        },
    .add = [](void* container) -> void* {
      return &static_cast<std::optional<T>*>(container)->emplace(T());
    },
    .clear = [](void* container) { static_cast<std::optional<T>*>(container)->reset(); }};

template <typename Owner, auto Member>
bool holds_default(const void* owner) {
  return static_cast<const Owner*>(owner)->*Member == Owner().*Member;
}

template <typename T>
void destroy_message(void* message) {
  delete static_cast<T*>(message);
}

template <typename T>
std::shared_ptr<void> make_message() {
  return {static_cast<void*>(new T()), &destroy_message<T>};
}

}  // namespace sluice::wire

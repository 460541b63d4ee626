#pragma once

#include <cmath>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>

#include "base/json/write.h"
#include "sluice/format.h"

namespace sluice::json {

/// Text that is JSON already.
struct Raw {
  std::string_view text;
};

/// Writes an object, member by member. A value is a string of any bytes, a number, a `bool`, an
/// `Object`, a `Raw`, an optional one of these or a range of them. Not for hot paths.
class Object {
 public:
  template <typename T>
  Object& add(std::string_view name, const T& value) {
    text_.pop_back();
    if (text_.size() > 1) text_ += ',';
    append_string(text_, name);
    text_ += ':';
    append(value);
    text_ += '}';
    return *this;
  }

  /// Leaves the member out when there is no value, where `add` writes null.
  template <typename T>
  Object& add_if(std::string_view name, const std::optional<T>& value) {
    return value ? add(name, *value) : *this;
  }

  /// Adds all the members of `more`.
  Object& merge(const Object& more) {
    if (more.text_ == "{}") return *this;
    text_.pop_back();
    if (text_.size() > 1) text_ += ',';
    text_.append(more.text_, 1);
    return *this;
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  template <typename T>
  void append(const T& value) {
    if constexpr (std::same_as<T, bool>) {
      text_ += value ? "true" : "false";
    } else if constexpr (std::integral<T>) {
      text_ += std::to_string(value);
    } else if constexpr (std::floating_point<T>) {
      text_ += std::isfinite(value) ? formatted("{}", static_cast<double>(value)) : "null";
    } else if constexpr (std::same_as<T, Object>) {
      text_ += value.text_;
    } else if constexpr (std::same_as<T, Raw>) {
      text_ += value.text;
    } else if constexpr (std::same_as<T, std::nullopt_t>) {
      text_ += "null";
    } else if constexpr (std::convertible_to<const T&, std::string_view>) {
      append_string(text_, value);
    } else if constexpr (requires { value.has_value(); }) {
      value ? append(*value) : append(std::nullopt);
    } else {
      text_ += '[';
      for (const auto& item : value) {
        append(item);
        text_ += ',';
      }
      if (text_.ends_with(',')) text_.pop_back();
      text_ += ']';
    }
  }

  std::string text_ = "{}";
};

}  // namespace sluice::json

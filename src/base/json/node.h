#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>

namespace sluice::json {

enum class Kind : std::uint8_t { Null, Boolean, Number, String, Array, Object };

/// One value or member name. A document is an array of these in the order of its text: a container
/// is followed by its content, and a member is its name followed by its value.
struct Token {
  static constexpr unsigned kind_bits = 3;

  /// A token that, with its content, takes `extent` places.
  static Token make(Kind kind, std::string_view text, std::size_t extent = 1) {
    return {text.data(), static_cast<std::uint32_t>(text.size()),
            static_cast<std::uint32_t>(extent << kind_bits) | static_cast<std::uint32_t>(kind)};
  }

  [[nodiscard]] Kind kind() const { return static_cast<Kind>(shape & ((1U << kind_bits) - 1)); }
  [[nodiscard]] std::size_t extent() const { return shape >> kind_bits; }

  const char* data;
  std::uint32_t size;
  std::uint32_t shape;
};

class Children;

/// A view of one JSON value, the size of a pointer. It lives as long as what it came from.
class Node {
 public:
  explicit Node(const Token* token) : token_(token) {}

  [[nodiscard]] Kind kind() const { return token_->kind(); }
  [[nodiscard]] bool is_container() const { return kind() >= Kind::Array; }

  /// A string's decoded value, which is valid UTF-8. For every other kind, the text as it was
  /// written: a number's digits, `true`, or a container with its brackets and white space (see
  /// `append_compact`).
  [[nodiscard]] std::string_view text() const { return {token_->data, token_->size}; }

  /// An array's elements or an object's member values, in order. A repeated member name gives a
  /// child each time. Scalars have none.
  [[nodiscard]] Children children() const;

  /// The member's name, as a string. Only for a child of an object.
  [[nodiscard]] Node name() const { return Node(token_ - 1); }

  [[nodiscard]] const Token* token() const { return token_; }

 private:
  const Token* token_;
};

/// The range that `Node::children` gives. It lives as long as the node.
class Children {
 public:
  class Iterator {
   public:
    using value_type = Node;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(const Token* at, std::size_t names) : at_(at), names_(names) {}

    Node operator*() const { return Node(at_ + names_); }
    Iterator& operator++() {
      at_ += names_;
      at_ += at_->extent();
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const { return at_ == other.at_; }

   private:
    const Token* at_ = nullptr;
    std::size_t names_ = 0;
  };

  explicit Children(const Token* parent) : parent_(parent) {}

  [[nodiscard]] Iterator begin() const {
    return {parent_ + 1, parent_->kind() == Kind::Object ? 1U : 0U};
  }
  [[nodiscard]] Iterator end() const { return {parent_ + parent_->extent(), 0}; }
  [[nodiscard]] bool empty() const { return parent_->extent() == 1; }

  /// Linear in the number of children.
  [[nodiscard]] std::size_t count() const {
    return static_cast<std::size_t>(std::ranges::distance(begin(), end()));
  }

 private:
  const Token* parent_;
};

inline Children Node::children() const { return Children(token_); }

}  // namespace sluice::json

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/core/bytes.h"

// Hides fields in a schema's binary data, so that the result still fits that schema.

namespace sluice::schema {

/// Tells a walk of a document which of its fields are hidden. Members and elements are those of the
/// document's JSON in the default style. For one thread.
class Guide {
 public:
  /// Where the walk stands. Equal steps from equal places give equal places.
  using Place = std::uint32_t;
  static constexpr Place root = 0;

  enum class Step : std::uint8_t {
    Clear,   ///< Nothing at or below it is hidden.
    Inside,  ///< Something below it may be.
    Hidden,
  };

  struct Next {
    Step step = Step::Clear;
    Place place = root;
  };

  virtual ~Guide() = default;

  virtual Next into_member(Place from, std::string_view name) = 0;
  virtual Next into_element(Place from, std::int64_t index) = 0;

  /// What becomes of a value that is no object, array or null, at a place that is `Inside`.
  struct Scalar {
    /// It is to be hidden like any other field at that place.
    bool is_hidden = false;
    /// Its new content, as fields are hidden inside it. This lasts until the next call.
    std::optional<std::string_view> text;
  };
  /// `text` is the content of a string or of bytes.
  virtual Scalar into_scalar(Place /*from*/, std::optional<std::string_view> /*text*/) {
    return {};
  }

  /// Whether a hidden element or map entry is left out, key and all.
  [[nodiscard]] virtual bool removes(Place hidden) const = 0;

  /// To be called once for each hidden field that the data has. `text` is its content if it is a
  /// plain string. It gives the string that stands for that, which lasts until the next call, or
  /// nothing if the field is to be blank: null where the schema allows, and else its zero value.
  /// Whether it gives one does not depend on `text`.
  virtual std::optional<std::string_view> conceal(Place hidden,
                                                  std::optional<std::string_view> text) = 0;
};

/// Rewrites the data of one schema. For one thread, and always with the same guide.
class Concealer {
 public:
  enum class Outcome {
    Unchanged,  ///< Nothing is hidden, and there is nothing that the schema does not explain.
    Changed,
    /// As `Changed`, but the result lacks data that was not hidden and that the schema does not
    /// explain: bytes after the value, or unknown fields.
    Stripped,
    Unfit,  ///< The bytes do not fit the schema, or cannot be rewritten safely.
  };

  virtual ~Concealer() = default;

  /// `bytes` are what the codec's `Decoder` takes. After `Changed`, the new ones have been appended
  /// to `out`, and all that is not hidden reads as before. Nothing in them, not even a length,
  /// depends on hidden content but through the guide's strings.
  virtual Outcome conceal(Bytes bytes, Guide& guide, std::string& out) = 0;
};

/// What a codec of a binary format also inherits.
class Concealing {
 public:
  virtual ~Concealing() = default;

  /// It keeps the codec's plan alive.
  [[nodiscard]] virtual std::unique_ptr<Concealer> concealer() const = 0;
};

}  // namespace sluice::schema

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/core/bytes.h"

// What a format implements so that masks can hide fields and leave data that still fits its schema.

namespace sluice::schema {

/// Tells a walk of a document which of its fields are hidden. Members and elements are those of the
/// document's JSON in the default style. For one thread.
class Guide {
 public:
  /// A position in the document, as the guide numbers them. The same step from the same place
  /// always gives the same place.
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
    /// The value is to be hidden, as if its place were `Hidden`.
    bool is_hidden = false;
    /// The value's new content, if it holds JSON with hidden fields. It lasts until the next call.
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

/// Rewrites the binary data of one schema without the fields that a `Guide` hides. For one thread,
/// and always with the same guide.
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

/// Chooses JSON that a schema accepts in place of a hidden field. It is never shown the hidden
/// value. For one thread.
class JsonConcealer {
 public:
  /// One step of a `way` from the root to a field: into the element `index`, or if that is negative
  /// into the member `name`.
  struct Step {
    std::string_view name;
    std::int64_t index = -1;
  };

  virtual ~JsonConcealer() = default;

  /// The JSON of the first of these that the field at the end of `way` may hold: the string `text`,
  /// null, its first `enum` value, and the least value of each of its types. It passes over
  /// `passed` of them while there are more. The result lasts until the next call.
  ///
  /// What else the document holds may still rule a choice out, which `is_valid` tells.
  virtual std::optional<std::string_view> choose(std::span<const Step> way,
                                                 std::optional<std::string_view> text,
                                                 unsigned passed) = 0;

  /// Whether any branch of the schema requires the member at the end of `way`, or gives that
  /// element a place of its own or counts it in `minItems`.
  virtual bool needs(std::span<const Step> way) = 0;

  virtual bool is_valid(std::string_view document) = 0;
};

}  // namespace sluice::schema

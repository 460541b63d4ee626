#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/record/payload.h"
#include "engine/scan/request.h"
#include "engine/scan/summary.h"

namespace sluice::scan {

/// The formats of one record's key and value.
struct RecordFormats {
  PayloadFormat key = PayloadFormat::Plain;
  PayloadFormat value = PayloadFormat::Plain;
};

/// How many keys and values had each format.
struct FormatCounts {
  std::array<std::uint64_t, filter::formats> keys{};
  std::array<std::uint64_t, filter::formats> values{};

  void add(RecordFormats record) {
    if (record.key != PayloadFormat::Plain) ++keys[static_cast<std::size_t>(record.key)];
    if (record.value != PayloadFormat::Plain) ++values[static_cast<std::size_t>(record.value)];
  }

  FormatCounts& operator+=(const FormatCounts& more);
};

/// Tells whether a read's tests can look into a key or value, so that a search which could not
/// does not pass for one that found nothing. Immutable.
class FormatInspector {
 public:
  explicit FormatInspector(const ReadRequest& request);

  /// The same for a match, which a summary looks into as well.
  static FormatInspector of_matches(const ReadRequest& request);

  /// For an index, which any search may use later.
  static FormatInspector of_everything();

  /// Whether a path goes into the key, or into the value.
  [[nodiscard]] bool needs_document(serde::Side side) const { return need(side).document; }

  /// Whether any test reads the content of the key, or of the value.
  [[nodiscard]] bool searches(serde::Side side) const { return need(side).content; }

  /// The format of bytes that are read as text. `chosen` says that the user named the serde.
  [[nodiscard]] PayloadFormat of_text(NullableBytes bytes, serde::Side side, bool chosen) const {
    if (!bytes) return PayloadFormat::Plain;
    if (searches(side))
      return filter::is_bracketed(*bytes) ? PayloadFormat::Json
                                          : of_other_text(*bytes, side, chosen);
    // Framing is worth a hint to any reader.
    const bool framed = side == serde::Side::Value && !chosen && bytes->starts_with('\0') &&
                        serde::looks_registry_framed(*bytes);
    return framed ? PayloadFormat::Framed : PayloadFormat::Plain;
  }

  /// The format of a key or value that has been through the tests.
  [[nodiscard]] PayloadFormat of_tested(record::Payload& field, serde::Side side,
                                        bool chosen) const {
    if (field.traits().verbatim) return of_text(field.bytes(), side, chosen);
    if (!searches(side) || !field.bytes()) return PayloadFormat::Plain;
    if (field.fell_back() || !field.note().empty()) [[unlikely]]
      return of_flawed(field, side);
    if (field.traits().documents) return PayloadFormat::Json;
    return need(side).document ? PayloadFormat::Text : PayloadFormat::Plain;
  }

  /// Appends what could not be searched in a topic, going by the `counts` of its scanned records.
  void report(const std::string& topic, const FormatCounts& counts,
              std::vector<Unsearched>& unsearched) const;

 private:
  struct Need {
    bool content = false;
    /// A path goes into it, so it has to be a document.
    bool document = false;
  };

  [[nodiscard]] const Need& need(serde::Side side) const {
    return side == serde::Side::Key ? key_ : value_;
  }
  [[nodiscard]] PayloadFormat of_other_text(Bytes bytes, serde::Side side, bool chosen) const;
  [[nodiscard]] PayloadFormat of_flawed(record::Payload& field, serde::Side side) const;

  Need key_;
  Need value_;
};

}  // namespace sluice::scan

#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "filter/filter.h"
#include "policy/field_path.h"
#include "policy/treatment.h"
#include "serde/serde.h"

namespace sluice::policy {

/// A masking rule as it is written.
struct MaskSpec {
  struct Part {
    bool whole = false;
    std::vector<std::string> paths;

    bool operator==(const Part&) const = default;
  };

  std::string name;
  /// Globs. No clusters stands for all.
  std::vector<std::string> topics;
  std::vector<std::string> clusters;
  Part key;
  Part value;
  std::vector<std::string> headers;
  std::string with = "redact";
  std::string hash_key;

  bool operator==(const MaskSpec&) const = default;
};

/// A masking rule, checked. Immutable.
struct Mask {
  struct Part {
    [[nodiscard]] bool any() const { return whole || !paths.empty(); }

    bool whole = false;
    std::vector<FieldPath> paths;
  };

  static Result<std::shared_ptr<const Mask>> compile(const MaskSpec& spec);

  [[nodiscard]] const Part& part(serde::Side side) const {
    return side == serde::Side::Key ? key : value;
  }
  [[nodiscard]] bool applies_to(const std::string& cluster, const std::string& topic) const;
  /// In any case.
  [[nodiscard]] bool covers_header(Bytes header) const;

  /// How often a path or a header's name has found something to hide.
  struct Hits {
    /// key, value or header.
    std::string_view part;
    std::string path;
    std::uint64_t count = 0;
  };
  /// One for each path and header, so far. Any thread may ask.
  [[nodiscard]] std::vector<Hits> hits() const;

  std::string name;
  std::vector<std::string> topics;
  std::vector<std::string> clusters;
  Part key;
  Part value;
  std::vector<std::string> headers;
  Treatment treatment;
  /// What it was made from, to tell whether a reload changed it.
  MaskSpec spec;
};

using MaskPtr = std::shared_ptr<const Mask>;

/// What is hidden from one reader of one topic.
struct Masking {
  /// Those that apply to the topic. Not empty.
  std::vector<MaskPtr> masks;
  /// The topic's own serdes. Masks only ever run on what these decode.
  serde::Serdes own;

  /// Refuses, as `Fault::Denied`, a filter that asks about what is hidden. It would only see the
  /// masked form, and so mislead. The message has the rule's words, and none of the filter's.
  [[nodiscard]] Result<> check(const filter::Filter& filter, bool seeks_key) const;
};

}  // namespace sluice::policy

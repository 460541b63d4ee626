#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/filter/filter.h"
#include "engine/filter/target.h"
#include "engine/mask/field_path.h"
#include "engine/mask/treatment.h"
#include "formats/serde/serde.h"
#include "sluice/result.h"

namespace sluice::mask {

/// A mask as the configuration has it.
struct MaskSpec {
  struct Part {
    bool whole = false;
    std::vector<std::string> paths;
    /// An allow-list: the only fields that are not hidden.
    std::vector<std::string> except;

    bool operator==(const Part&) const = default;
  };

  std::string name;
  /// Globs. With no `clusters`, the mask applies to every cluster.
  std::vector<std::string> topics;
  std::vector<std::string> clusters;
  Part key;
  Part value;
  std::vector<std::string> headers;
  /// An allow-list: the only headers that are not hidden.
  std::vector<std::string> headers_except;
  std::string with = "redact";
  std::string hash_key;

  bool operator==(const MaskSpec&) const = default;
};

/// A checked and compiled mask. Threads share it: it is immutable, but for its atomic `counts`.
struct Mask {
  struct Part {
    [[nodiscard]] bool any() const { return whole || rule_count() > 0; }
    /// Each path that hides is a rule with a count of its own, and so is an allow-list.
    [[nodiscard]] std::size_t rule_count() const { return paths.size() + (except.empty() ? 0 : 1); }

    bool whole = false;
    std::vector<FieldPath> paths;
    std::vector<FieldPath> except;
  };

  static Result<std::shared_ptr<const Mask>> compile(const MaskSpec& spec);

  [[nodiscard]] const Part& part(serde::Side side) const {
    return side == serde::Side::Key ? key : value;
  }
  [[nodiscard]] bool applies_to(const std::string& cluster, const std::string& topic) const;
  [[nodiscard]] bool covers_header(Bytes header) const;
  /// Whether the mask has an allow-list of headers that lacks `header`. The headers that name a
  /// schema need no place on that list.
  [[nodiscard]] bool leaves_out_header(Bytes header) const;
  [[nodiscard]] std::size_t header_rule_count() const {
    return headers.size() + (spec.headers_except.empty() ? 0 : 1);
  }

  /// In how many scanned records a path or a header's name has found something to hide. Where that
  /// was removed, the masked text does not show it, so the count only goes from 0 to 1.
  struct Hits {
    /// key, value or header.
    std::string_view part;
    /// `except` for an allow-list.
    std::string path;
    std::uint64_t count = 0;
  };
  /// The hits so far, for each path and header. Any thread may ask.
  [[nodiscard]] std::vector<Hits> hits() const;

  std::string name;
  std::vector<std::string> topics;
  std::vector<std::string> clusters;
  Part key;
  Part value;
  std::vector<std::string> headers;
  Treatment treatment;
  /// What the mask was compiled from, to tell whether a reload changed it.
  MaskSpec spec;
  /// The hits of each rule: the key's, then the value's, then the headers'.
  mutable std::vector<std::atomic<std::uint64_t>> counts;
};

using MaskPtr = std::shared_ptr<const Mask>;

/// Replaces each mask in `fresh` with its equal in `old`, so that it keeps its counts on a reload.
void keep_unchanged(std::span<const MaskPtr> old, std::span<MaskPtr> fresh);

/// The rules that hid something in one record: a bit for each of the first 32 `Mask::counts` of a
/// `Masking`'s masks. Hits are counted only when the record is delivered. How far workers read
/// ahead of a limit depends on stored sizes, which an earlier count would give away.
using HitSet = std::uint32_t;
/// A number of records for each bit of a `HitSet`.
struct HitCounts {
  static constexpr std::size_t size = std::numeric_limits<HitSet>::digits;

  void add(HitSet hits) {
    for (; hits != 0; hits &= hits - 1) ++records[std::countr_zero(hits)];
  }

  std::array<std::uint32_t, size> records{};
};

/// Notes the hits of one rule in a `HitSet`. A rule that removes its field, or has no bit in the
/// set, only takes its count in the mask from 0 to 1.
class HitCounter {
 public:
  /// The masks before `mask` have `first` counts, and this one is at `place` among its own.
  HitCounter(const Mask& mask, std::size_t first, std::size_t place)
      : count_(&mask.counts[place]),
        bit_(first + place < HitCounts::size ? HitSet{1} << (first + place) : 0) {}

  void note(const Treatment& given, HitSet& hits) const {
    if (bit_ != 0 && given.kind != Treatment::Kind::Remove) {
      hits |= bit_;
    } else if (std::uint64_t none = 0; count_->load(std::memory_order_relaxed) == none) {
      count_->compare_exchange_strong(none, 1);
    }
  }

 private:
  std::atomic<std::uint64_t>* count_;
  HitSet bit_;
};

/// What is hidden from one reader of one topic.
struct Masking {
  /// The masks that apply to the topic. Not empty.
  std::vector<MaskPtr> masks;
  /// The topic's own serdes. Masks only ever run on what these decode.
  serde::Serdes own;

  /// Refuses, as `Fault::Denied`, a filter that names what is hidden. It would only see the
  /// masked form, and so mislead. The message has the rule's words, and none of the filter's.
  /// `ErrorField::Member` is "conditions[N]" if a condition reads it, else "key" or "filter".
  [[nodiscard]] Result<> check(const filter::CompiledFilter& filter, bool seeks_key) const;

  /// Refuses in the same way a summary's target that names what is hidden, or holds all of a key or
  /// value in which something is.
  [[nodiscard]] Result<> check(const filter::Target& target) const;

  /// Adds to the masks' hits. Any thread may call it.
  void count(const HitCounts& hits) const;
};

}  // namespace sluice::mask

#pragma once

#include <functional>
#include <set>
#include <string>
#include <utility>

#include "produce/draft.h"
#include "produce/warner.h"
#include "serde/serde.h"
#include "sluice/result.h"

namespace sluice::produce {

/// How a topic's keys, or its values, are written.
struct Writing {
  /// Asked at most once, and only when there is text to encode.
  std::function<Result<serde::SerdePtr>()> serde = [] { return serde::string_serde(); };
  /// The user chose it for this write, so it holds even for text that another serde once read.
  bool chosen = false;
};

/// Turns the keys or the values of drafts into bytes. Not thread-safe.
class Encoder {
 public:
  /// `writing` and `warner` have to outlive it.
  Encoder(serde::Side side, const Writing& writing, Warner& warner)
      : name_(side == serde::Side::Key ? "key" : "value"), writing_(writing), warner_(warner) {}

  /// The view points into `content` or lasts until the next call.
  Result<NullableBytes> encode(const Content& content);

  /// Whether some serde has had to judge a text so far. `string` takes any.
  [[nodiscard]] bool has_judged() const { return has_judged_; }

 private:
  Result<const serde::Serde*> topic_serde();
  Result<const serde::Serde*> serde_for(const Content& content);
  void compare_schemas(std::int32_t read_with, Bytes written);

  std::string_view name_;
  const Writing& writing_;
  Warner& warner_;
  serde::SerdePtr topic_serde_;
  bool has_judged_ = false;
  bool told_of_size_ = false;
  bool told_of_bypass_ = false;
  std::set<std::pair<std::int32_t, std::int32_t>> told_of_schemas_;
  std::string bytes_;
  codec::Warnings warnings_;
};

}  // namespace sluice::produce

#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "engine/produce/feed.h"
#include "engine/produce/warner.h"
#include "formats/export/export.h"

namespace sluice::test {

/// Gives its bytes in pieces of one size.
class StringFeed final : public produce::Feed {
 public:
  explicit StringFeed(std::string bytes, std::size_t piece = 4096, bool rewinds = true)
      : bytes_(std::move(bytes)), piece_(piece), rewinds_(rewinds) {}

  Result<Bytes> next(const produce::Tick& tick) override {
    SLUICE_TRY(tick());
    const Bytes piece = Bytes(bytes_).substr(given_, piece_);
    given_ += piece.size();
    return piece;
  }
  [[nodiscard]] bool rewinds() const override { return rewinds_; }
  void rewind() override { given_ = 0; }

  [[nodiscard]] std::size_t given() const { return given_; }

 private:
  std::string bytes_;
  std::size_t piece_;
  bool rewinds_;
  std::size_t given_ = 0;
};

inline const produce::Tick idle = [] { return Result<>(); };

struct Warnings {
  std::vector<std::string> told;
  produce::Warner warner{[this](std::string_view text) { told.emplace_back(text); }};
};

/// "key|value|name=value", with ~ for a null.
inline std::string sketch(NullableBytes key, NullableBytes value,
                          std::span<const wire::RawHeader> headers) {
  std::string text = formatted("{}|{}", key.value_or("~"), value.value_or("~"));
  for (const auto& header : headers)
    text += formatted("|{}={}", header.name, header.value.value_or("~"));
  return text;
}

/// One line of an export of topic "t".
inline std::string export_line(client::Offset offset, const std::string& value = "v",
                               client::PartitionId partition = 0) {
  const wire::RawHeader headers[] = {{"h", value}, {"", std::nullopt}};
  std::string line;
  exports::append_export(line, "t", offset, {partition, offset % 1000, "", value, headers});
  return line;
}

}  // namespace sluice::test

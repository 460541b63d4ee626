#include "base/json/simd.h"

#include <simdjson.h>

#include <algorithm>
#include <new>
#include <stdexcept>

namespace sluice::json {

Indexer::Indexer() = default;
Indexer::~Indexer() = default;

std::span<const std::uint32_t> Indexer::index(std::string_view text) {
  if (text.empty()) return {};
  if (text.size() > capacity_) [[unlikely]] {
    const std::size_t wanted = std::max(text.size(), capacity_ + capacity_ / 2);
    capacity_ = 0;
    kernel_.reset();
    const auto error = simdjson::get_active_implementation()->create_dom_parser_implementation(
        wanted, /*max_depth=*/1, kernel_);
    if (error != simdjson::SUCCESS) throw std::bad_alloc();
    capacity_ = wanted;
  }
  const auto error = kernel_->stage1(reinterpret_cast<const std::uint8_t*>(text.data()),
                                     text.size(), simdjson::stage1_mode::regular);
  if (error != simdjson::SUCCESS) return {};
  return {kernel_->structural_indexes.get(), std::size_t{kernel_->n_structural_indexes} + 1};
}

void append_minified(std::string& out, std::string_view json) {
  const std::size_t start = out.size();
  simdjson::error_code error = simdjson::SUCCESS;
  out.resize_and_overwrite(start + json.size() + simdjson::SIMDJSON_PADDING,
                           [&](char* data, std::size_t) {
                             std::size_t size = 0;
                             error = simdjson::minify(json.data(), json.size(), data + start, size);
                             return start + size;
                           });
  if (error != simdjson::SUCCESS) throw std::logic_error("only valid JSON can be minified");
}

}  // namespace sluice::json

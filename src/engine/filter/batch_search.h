#pragma once

#include <cstddef>
#include <vector>

#include "base/core/bytes.h"
#include "base/text/folded_search.h"

namespace sluice::filter {

/// Tells whether the stored bytes of a key or value may hold a literal, plain or JSON-escaped. It
/// searches ahead through their batch, which costs far less than a search of each. For one thread.
class BatchSearch {
 public:
  /// `batch` has to stay as it is until the next call.
  void start(Bytes batch);

  /// Quickest when `bytes` are parts of the batch in their order, but they may lie anywhere.
  bool may_hold(Bytes bytes, const text::FoldedSearch& literal);

 private:
  /// Nothing was found from `from` up to `next`.
  struct Clear {
    std::size_t from = Bytes::npos;
    std::size_t next = 0;
  };
  struct Literal {
    const text::FoldedSearch* search;
    Clear clear;
  };

  Bytes batch_;
  Clear escapes_;
  std::vector<Literal> literals_;
};

}  // namespace sluice::filter

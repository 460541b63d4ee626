#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/scan/task.h"

namespace sluice::scan {

/// The scanned records of a stretch of one partition. It is filled oldest first and emptied newest
/// first. When it outgrows its size it forgets its oldest records, to be fetched again later.
class Window {
 public:
  Window() = default;
  Window(Offset from, std::size_t most_bytes) : from_(from), most_bytes_(most_bytes) {}

  void append(const TaskResult& result);

  /// Forgets every record, and the offsets before `from`.
  void restart_at(Offset from);

  /// The first offset that it accounts for.
  [[nodiscard]] Offset from() const { return from_; }
  [[nodiscard]] std::size_t bytes() const {
    return traces_.size() * sizeof(RecordTrace) + rendered_.size();
  }
  [[nodiscard]] bool empty() const { return traces_.empty(); }

  [[nodiscard]] const RecordTrace& newest() const { return traces_.back(); }
  /// The output of `newest`.
  [[nodiscard]] std::string_view rendered() const {
    return std::string_view(rendered_).substr(rendered_.size() - newest().rendered);
  }
  void pop() {
    rendered_.erase(rendered_.size() - newest().rendered);
    traces_.pop_back();
  }

 private:
  Offset from_ = 0;
  std::size_t most_bytes_ = 0;
  std::vector<RecordTrace> traces_;
  std::string rendered_;
};

}  // namespace sluice::scan

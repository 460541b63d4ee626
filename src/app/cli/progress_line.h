#pragma once

#include <string>
#include <string_view>

namespace sluice::cli {

/// A line on standard error that is drawn again and again. It shows only on a terminal.
class ProgressLine {
 public:
  /// "[=====     ]  25%" for a share from 0 to 1.
  static std::string bar(double share);

  ProgressLine();

  [[nodiscard]] bool is_shown() const { return shown_; }

  /// Whether it is time to draw, `seconds` after the work began.
  [[nodiscard]] bool is_due(double seconds) const { return shown_ && seconds >= next_; }
  void draw(std::string_view line, double seconds);
  void clear();

 private:
  const bool shown_;
  bool visible_ = false;
  double next_ = 0.25;
};

}  // namespace sluice::cli

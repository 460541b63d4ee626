#include <algorithm>
#include <cstring>

#include "engine/record/record.h"
#include "engine/scan/collector.h"
#include "engine/scan/read_state.h"
#include "engine/spill/packing.h"
#include "engine/spill/sorter.h"

namespace sluice::scan {
namespace {

constexpr std::size_t release_size = 256 * kib;

/// Renders a record after a key that sorts as a timeline does, each after its size.
class TimelineRenderer final : public Renderer {
 public:
  TimelineRenderer(std::unique_ptr<Renderer> form, bool newest)
      : form_(std::move(form)), newest_(newest) {}

  Result<> render(record::RecordView& record, std::string& out) override {
    text_.clear();
    spill::pack_ordered(text_, record.timestamp());
    text_.append(record.topic()) += '\0';
    spill::pack_ordered(text_, record.partition());
    spill::pack_ordered(text_, record.offset());
    if (newest_) {
      for (char& byte : text_) byte = static_cast<char>(~byte);
    }
    spill::pack_text(out, text_);
    text_.clear();
    SLUICE_TRY(form_->render(record, text_));
    spill::pack_text(out, text_);
    return {};
  }

 private:
  std::unique_ptr<Renderer> form_;
  bool newest_;
  std::string text_;
};

class TimelineCollector final : public Collector {
 public:
  /// It takes the limit over, as the first matches in time may be the last to be found.
  explicit TimelineCollector(ReadState& state)
      : state_(state), limit_(std::exchange(state.limit, {})), sorter_(state.allowance(), limit_) {}

  std::unique_ptr<Renderer> renderer() override {
    return std::make_unique<TimelineRenderer>(state_.sink.renderer(), state_.request.search.newest);
  }

  Result<> take(std::string_view rendered, PartialResult* /*folded*/) override {
    while (!rendered.empty()) {
      const Bytes key = spill::unpack_text(rendered);
      const Bytes text = spill::unpack_text(rendered);
      // A follower's first records come newest first, in an order that keeps each partition's.
      std::string reversed;
      if (state_.request.search.follow) spill::pack_ordered(reversed, --unused_places_);
      const Result<> added = sorter_.add(reversed.empty() ? key : reversed, text);
      broken_ = broken_ || !added;
      SLUICE_TRY(added);
    }
    return {};
  }

  Result<Stop> release(Result<Stop> stop) override {
    std::uint64_t& matched = state_.summary.tally.matched;
    const bool cancelled = stop ? *stop == Stop::Cancelled : stop.error().fault == Fault::Cancelled;
    const bool cut = limit_ && matched > *limit_;
    const Result<> shown = cancelled || broken_ ? Result<>() : show();
    // No cursor can name the matches that were found and not shown.
    if (cancelled || cut || !shown) state_.withhold_cursor();
    SLUICE_TRY(shown);
    if (!cut) return stop;
    matched = *limit_;
    return stop == Stop::End ? Stop::Limit : stop;
  }

 private:
  Result<> show() {
    std::string out;
    SLUICE_TRY(sorter_.drain([&](Bytes /*key*/, Bytes text) {
      out += text;
      return out.size() < release_size ? Result<>() : state_.release(std::exchange(out, {}));
    }));
    return state_.release(out);
  }

  ReadState& state_;
  const std::optional<std::uint64_t> limit_;
  spill::Sorter sorter_;
  std::uint64_t unused_places_ = Quota::unlimited;
  bool broken_ = false;
};

}  // namespace

std::unique_ptr<Collector> collect_timeline(ReadState& state) {
  return state.sink.renderer() ? std::make_unique<TimelineCollector>(state) : nullptr;
}

}  // namespace sluice::scan

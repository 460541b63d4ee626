#pragma once

#include <array>
#include <list>
#include <map>
#include <memory>
#include <variant>
#include <vector>

#include "proxy/chain/chain.h"
#include "proxy/chain/frame.h"

namespace sluice::proxy {

/// Moves frames through one connection's filters: requests from the first to the last, and
/// responses back. A stage is a filter's index, and a place is a gap between filters, where 0 is
/// the client's end. It owns the filters, and is for the connection's thread.
class FilterPipeline {
 public:
  /// What lies beyond the first and the last filter.
  class Ends {
   public:
    virtual ~Ends() = default;

    virtual void reached_broker(FramePtr request) = 0;
    virtual void reached_client(FramePtr response) = 0;
    /// After this, the pipeline is stopped.
    virtual void close(LogLevel level, const std::string& reason) = 0;
    virtual void entering(const ConfiguredFilter* filter) = 0;
  };

  FilterPipeline(Ends& ends, std::shared_ptr<Executor> executor,
                 std::chrono::milliseconds time_limit)
      : ends_(ends), executor_(std::move(executor)), time_limit_(time_limit) {}
  ~FilterPipeline();

  /// Creates a filter at the broker's end.
  void add(ConfiguredFilter& configured, std::unique_ptr<Context> context);
  [[nodiscard]] std::size_t size() const { return stages_.size(); }

  /// Takes a frame from `place` as far as it can go now.
  void advance(FramePtr frame, std::size_t place);

  /// Sends a request of the filter at `stage` from `place`, to which its answer comes back.
  Later<std::shared_ptr<const void>> ask(std::size_t stage, std::size_t place, FramePtr request);

  /// Acts on the deferred results that have become ready.
  void resume();

  /// Nothing moves any more. What filters hold stays, as work on other threads may use it.
  void stop() { stopped_ = true; }

  /// Whether some result has said to close, after which no request is taken.
  [[nodiscard]] bool closing() const { return last_request_.has_value(); }

  /// The part of the chain's load that is inside the filters.
  [[nodiscard]] Chain::Load load() const;

 private:
  /// One direction of one filter.
  struct Lane {
    /// The client's frames queue while one of them is deferred. A filter's own never do.
    bool busy = false;
    std::list<FramePtr> queue;
  };

  struct Stage {
    ConfiguredFilter* configured;
    std::unique_ptr<Context> context;
    std::unique_ptr<Filter> filter;
    std::array<Lane, 2> lanes;
  };

  /// A frame whose filter has not given its result yet.
  struct Deferral {
    std::size_t stage;
    Clock::time_point deadline;
    FramePtr frame;
    std::variant<Later<RequestResult>, Later<ResponseResult>> result;
  };

  /// A filter's own request that has not been answered yet.
  struct Question {
    std::size_t stage;
    Clock::time_point deadline;
    const wire::Api* api;
  };

  Lane& lane(std::size_t stage, Direction side) {
    return stages_[stage].lanes[std::to_underlying(side)];
  }

  /// `handle`, `apply` and `answer` each return the frame that goes on from `stage`, or null.
  template <typename Any>
  FramePtr handle(const std::vector<detail::Handler<Any>>& handlers, std::size_t stage,
                  FramePtr frame);
  FramePtr apply(Verdict verdict, std::size_t stage, FramePtr frame);
  FramePtr answer(Verdict verdict, std::size_t stage, FramePtr request);

  void leave(FramePtr frame);
  /// Ends a request that expects no response, and is not to reach the broker.
  FramePtr discard(FramePtr request);
  void finish_unanswered(InFlight exchange);
  void conclude(std::list<Deferral>::iterator deferral);
  /// Closes the connection over the exception that is being handled.
  void filter_failed(std::size_t stage);
  void watch_the_time();
  void check_the_time();

  Ends& ends_;
  std::shared_ptr<Executor> executor_;
  std::chrono::milliseconds time_limit_;
  std::vector<Stage> stages_;
  /// `deferrals_` and `questions_` are in the order of their deadlines.
  std::list<Deferral> deferrals_;
  std::map<std::uint64_t, Question> questions_;
  std::vector<std::list<Deferral>::iterator> ready_;
  std::uint64_t questions_asked_ = 0;
  std::optional<std::uint64_t> last_request_;
  bool timer_set_ = false;
  bool stopped_ = false;
};

}  // namespace sluice::proxy

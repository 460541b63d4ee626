#include "app/cli/produce_upload.h"

#include <chrono>
#include <utility>

#include "net/core/http.h"

namespace sluice::cli {
namespace {

/// How long a cancelled upload waits to hear what was sent.
constexpr std::chrono::seconds cancel_patience{8};

/// One call of `upload`.
///
/// To end the body would have the server take half a line for a whole one, and to cut the
/// connection would lose its count. So an upload that has to stop early is cancelled by a second
/// request.
class Upload {
 public:
  Upload(const Remote& remote, const produce::WriteOptions& options, produce::Feed* feed,
         const produce::WriteObserver& observer)
      : remote_(remote),
        feed_(feed),
        observer_(observer),
        path_("/topics/" + net::url_encode(options.sending.topic) + "/uploads"),
        options_(options.upload_json().text() + '\n') {}

  Uploaded run() {
    const Result<> streamed = remote_.stream(
        {.path = path_,
         .upload = net::Upload{.read = [this](std::span<char> into) { return read(into); }},
         .on_event = [this](std::string_view type,
                            json::Members& event) { return take(type, event); },
         .on_output = observer_.preview,
         .on_tick = [this] { return tick(); }});
    if (!streamed) return {{.error = streamed.error()}, id_.has_value() || stop_.has_value()};
    return {outcome_};
  }

 private:
  Result<std::optional<std::size_t>> read(std::span<char> into) {
    if (unsent_.empty() && feed_ != nullptr && !stopping()) {
      // A feed ticks once at first, and again when it has found nothing.
      int ticks = 0;
      const auto piece = feed_->next([&] { return ++ticks > 1 ? fail(Error{}) : Result<>(); });
      if (ticks > 1) return std::nullopt;
      if (!piece) stop(piece.error());
      unsent_ = piece.value_or("");
    }
    if (unsent_.empty() && feed_ != nullptr && stopping()) return std::nullopt;
    const std::size_t count = unsent_.copy(into.data(), into.size());
    unsent_.remove_prefix(count);
    return count;
  }

  Result<> take(std::string_view type, json::Members& event) {
    if (type == "start") id_ = event.required_text("id");
    if (type == "warning") observer_.warn(event.required_text("message"));
    if (type != "end") return {};
    const auto count = [&](std::string_view name) {
      return event.integer(name).transform(
          [](std::int64_t number) { return static_cast<std::uint64_t>(number); });
    };
    outcome_ = {.taken = count("taken").value_or(0),
                .deliveries = {.acknowledged = count("sent").value_or(0),
                               .in_doubt = count("inDoubt").value_or(0),
                               .first_missing = count("firstMissing")}};
    if (auto problem = event.object("error"))
      outcome_.error = stop_ && problem->text("code") == "cancelled" ? *stop_ : error_of(*problem);
    return {};
  }

  Result<> tick() {
    if (!stopping()) return {};
    if (id_ && !std::exchange(asked_to_cancel_, true)) {
      // This fails when the upload has just ended. After any other failure, the deadline applies.
      std::ignore = remote_.post(formatted("{}/{}/cancel", path_, net::url_encode(*id_)), "{}",
                                 [](json::Members&) { return Result<>(); });
    }
    return Clock::now() < deadline_ ? Result<>() : fail(*stop_);
  }

  bool stopping() {
    if (!stop_ && observer_.cancelled()) stop({Fault::Cancelled, "cancelled"});
    return stop_.has_value();
  }

  void stop(Error cause) {
    stop_ = std::move(cause);
    deadline_ = Clock::now() + cancel_patience;
  }

  const Remote& remote_;
  produce::Feed* const feed_;
  const produce::WriteObserver& observer_;
  const std::string path_;
  const std::string options_;
  /// What is left of the options, or of the feed's last piece.
  Bytes unsent_ = options_;
  std::optional<std::string> id_;
  /// Why the upload has to stop early.
  std::optional<Error> stop_;
  Clock::time_point deadline_;
  bool asked_to_cancel_ = false;
  produce::WriteOutcome outcome_;
};

}  // namespace

Uploaded upload(const Remote& remote, const produce::WriteOptions& options, produce::Feed* feed,
                const produce::WriteObserver& observer) {
  return Upload(remote, options, feed, observer).run();
}

}  // namespace sluice::cli

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "sluice/proxy/connection.h"
#include "sluice/proxy/executor.h"
#include "sluice/proxy/later.h"
#include "sluice/proxy/result.h"
#include "sluice/wire/message.h"

namespace sluice::proxy {

enum class LogLevel { Info, Warning, Error };

/// A topic's name, or else the broker's reason for not giving it.
struct TopicName {
  std::string name;
  wire::ErrorCode error = wire::ErrorCode::None;
};

using TopicNames = std::map<wire::Uuid, TopicName>;

/// One filter's view of its connection. It lasts as long as the filter, and is only for the
/// connection's thread.
class Context {
 public:
  virtual ~Context() = default;

  [[nodiscard]] RequestResult forward_request() const { return {}; }
  [[nodiscard]] ResponseResult forward_response() const { return {}; }
  [[nodiscard]] RequestResultBuilder request_result() const { return {}; }
  [[nodiscard]] ResponseResultBuilder response_result() const { return {}; }

  [[nodiscard]] virtual const Connection& connection() const = 0;

  /// Who the client is, or none while that is unknown. It comes from the certificate until the
  /// broker accepts a SASL login, and then from that login, so ask each time. A login that hides
  /// its name leaves none.
  [[nodiscard]] virtual const std::optional<Principal>& principal() const = 0;

  [[nodiscard]] virtual const std::shared_ptr<Executor>& executor() const = 0;

  /// Writes a line that names the connection and the filter.
  virtual void log(LogLevel level, std::string_view text) = 0;

  /// Sends a request of the filter's own to this connection's broker, under the client's login. It
  /// passes only the filters nearer the broker, ahead of whatever they have queued, and its answer
  /// stops here. With no `version`, it takes the highest that the broker and the proxy share, and
  /// fails if there is none. A Produce with acks=0 gives an empty response once it is sent.
  ///
  /// Any `records` in `request` have to last until the answer.
  template <wire::Message M>
  Later<std::shared_ptr<const typename M::Response>> send(
      M request, std::optional<wire::Version> version = {}) {
    return send_any(M::api_key, std::make_shared<M>(std::move(request)), version)
        .then([](const std::shared_ptr<const void>& response) {
          return std::static_pointer_cast<const typename M::Response>(response);
        });
  }

  /// The versions of an API that the broker and the proxy share, if any. It is ready at once if the
  /// client has asked for them on this connection.
  virtual Later<std::optional<wire::Versions>> versions(wire::ApiKey key) = 0;

  /// The name of each topic in `ids`. It is ready at once if the proxy has seen them all in
  /// metadata.
  virtual Later<TopicNames> topic_names(std::vector<wire::Uuid> ids) = 0;

  /// Becomes ready after `time`, without blocking the thread.
  Later<Done> sleep(Clock::duration time) const {
    Promise<Done> promise(executor());
    Later<Done> later = promise.later();
    executor()->after(time, [promise = std::move(promise)]() mutable { promise.set({}); });
    return later;
  }

  /// Runs `work` on a worker thread, where it may block or take long. The filter, and the message
  /// whose result waits for the work, outlive it even if the connection ends. `work` may use that
  /// message. The filter's other handlers go on meanwhile, so its members are not safe to share.
  template <typename Work, typename T = std::invoke_result_t<Work&>>
  Later<T> offload(Work work) {
    Promise<T> promise(executor());
    Later<T> later = promise.later();
    run_on_worker([promise = std::move(promise), work = std::move(work)]() mutable {
      std::exception_ptr failure;
      try {
        return promise.set(work());
      } catch (...) {
        failure = std::current_exception();
      }
      promise.fail(std::move(failure));
    });
    return later;
  }

 protected:
  virtual Later<std::shared_ptr<const void>> send_any(wire::ApiKey key,
                                                      std::shared_ptr<void> request,
                                                      std::optional<wire::Version> version) = 0;
  virtual void run_on_worker(Executor::Task work) = 0;
};

}  // namespace sluice::proxy

#include "app/cli/mcp_relay.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <future>
#include <list>
#include <mutex>
#include <system_error>

#include "app/cli/signals.h"
#include "app/cli/terminal.h"
#include "base/core/strings.h"
#include "server/api/mcp/message.h"
#include "server/api/route.h"

namespace sluice::cli {
namespace {

using server::McpMessage;
using server::RpcCode;

/// Fewer than a server lets one user read at once, by default.
constexpr std::size_t most_under_way = 8;
constexpr std::chrono::milliseconds relay_tick(50);

class McpRelay {
 public:
  explicit McpRelay(const McpEndpoint& endpoint) : endpoint_(endpoint) {}

  Result<> run() {
    const Result<> outcome = read_lines();
    if (!outcome) stopped_ = true;
    wait_for_at_most(0);
    return outcome.and_then([this] { return printed_; });
  }

 private:
  /// A request that has no answer yet. It stays where it is, as its message points into it.
  struct Request {
    std::string text;
    json::Parser parser;
    McpMessage message;
    std::atomic<bool> cancelled = false;
    /// Declared last, so that it is waited for before the rest ends.
    std::future<void> work;
  };

  [[nodiscard]] bool stopping() const { return stopped_ || caught_signal() != 0; }

  Result<> read_lines() {
    std::string held;
    std::array<char, 16 * kib> piece{};
    while (!stopping()) {
      pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
      if (::poll(&input, 1, static_cast<int>(relay_tick.count())) <= 0) continue;
      const ssize_t size = ::read(STDIN_FILENO, piece.data(), piece.size());
      if (size < 0 && (errno == EINTR || errno == EAGAIN)) continue;
      if (size < 0) {
        return fail(Fault::Io, "cannot read standard input: {}",
                    std::generic_category().message(errno));
      }
      if (size == 0) {
        take(held);
        break;
      }
      held.append(piece.data(), static_cast<std::size_t>(size));
      for (std::size_t end = held.find('\n'); end != std::string::npos; end = held.find('\n')) {
        take(std::string_view(held).substr(0, end));
        held.erase(0, end + 1);
      }
      if (held.size() > server::max_small_body)
        return fail(Fault::Limit, "a message is longer than {} MiB", server::max_small_body / mib);
    }
    return {};
  }

  /// The endpoint has no session, so notifications and responses end here.
  void take(std::string_view line) {
    if (trim(line).empty()) return;
    auto request = std::make_unique<Request>(std::string(line));
    const McpMessage& message = request->message =
        McpMessage::parse(request->parser, request->text);
    if (message.kind == McpMessage::Kind::Notification) {
      if (message.method == "notifications/cancelled")
        cancel(server::rpc_id(message.parameter("requestId")));
    } else if (message.kind != McpMessage::Kind::Response) {
      wait_for_at_most(most_under_way - 1);
      Request& kept = *under_way_.emplace_back(std::move(request));
      kept.work = std::async(std::launch::async, [this, &kept] { pass_on(kept); });
    }
  }

  void cancel(const std::optional<std::string>& id) {
    for (const auto& request : under_way_) {
      if (request->message.id == id) request->cancelled = true;
    }
  }

  void wait_for_at_most(std::size_t count) {
    const auto is_done = [](const std::unique_ptr<Request>& request) {
      return request->work.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    };
    for (under_way_.remove_if(is_done); under_way_.size() > count; under_way_.remove_if(is_done))
      std::ignore = under_way_.front()->work.wait_for(relay_tick);
  }

  void pass_on(const Request& request) {
    const http::GiveUp cancelled = [&] { return request.cancelled || stopping(); };
    const McpMessage& message = request.message;
    auto response = endpoint_(request.text, message.mirrored_headers(), cancelled);
    if (cancelled()) return;
    if (!response) {
      say(response.error().message);
      response = message.failure(RpcCode::Internal, response.error().message).text();
    }
    const std::scoped_lock lock(output_mutex_);
    const auto written = write_all(StandardStream::Out, std::string(trim(*response)) + '\n');
    if (written) return;
    stopped_ = true;
    if (written.error().fault != Fault::Cancelled) printed_ = written;
  }

  const McpEndpoint& endpoint_;
  std::atomic<bool> stopped_ = false;
  std::mutex output_mutex_;
  /// A failure of the output, other than that its reader has left.
  Result<> printed_;
  std::list<std::unique_ptr<Request>> under_way_;
};

}  // namespace

Result<> relay_standard_input(const McpEndpoint& endpoint) { return McpRelay(endpoint).run(); }

}  // namespace sluice::cli

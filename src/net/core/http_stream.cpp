#include "net/core/http_stream.h"

#include <algorithm>
#include <utility>

#include "base/core/strings.h"
#include "base/core/timestamp.h"
#include "net/core/http_transfer.h"

namespace sluice::net {
namespace {

constexpr std::chrono::milliseconds tick_interval(50);
constexpr long buffer_size = 512 * kib;

class Streamer {
 public:
  explicit Streamer(const StreamRequest& request) : request_(request) {}

  Result<> run() {
    SLUICE_TRY(prepare());
    const CURLcode code = SLUICE_TRY(transfer_.run([this] { return between_steps(); }));
    if (ended_) return *ended_;
    if (code == CURLE_OK) return hand_over_head();
    if (headed_) return fail(Fault::Unavailable, "{}: the connection was cut", request_.peer);
    const TlsAdvice advice{.untrusted = request_.trust_advice};
    return fail(transfer_.failure(code, advice).error().within(request_.peer));
  }

 private:
  Result<> prepare() {
    SLUICE_TRY(transfer_.prepare(request_.url, {.trust = request_.trust}, /*with_identity=*/true));
    transfer_.add_headers(request_.headers);
    // An empty value takes away a header that libcurl would add.
    transfer_.add_headers({"Expect:"});
    CURL* const easy = transfer_.easy();
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, buffer_size);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, this);
    if (request_.direct) curl_easy_setopt(easy, CURLOPT_NOPROXY, "*");
    if (request_.upload) {
      curl_easy_setopt(easy, CURLOPT_POST, 1L);
      curl_easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE, buffer_size);
      curl_easy_setopt(easy, CURLOPT_READFUNCTION, supply);
      curl_easy_setopt(easy, CURLOPT_READDATA, this);
    } else if (request_.body) {
      curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE,
                       static_cast<curl_off_t>(request_.body->size()));
      curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request_.body->data());
    }
    return {};
  }

  static std::size_t receive(char* data, std::size_t /*one*/, std::size_t size, void* context) {
    auto& self = *static_cast<Streamer*>(context);
    self.silence_ = {};
    const auto more =
        self.hand_over_head().and_then([&] { return self.request_.on_body({data, size}); });
    if (more.value_or(false)) return size;
    self.ended_ = more.transform([](bool) {});
    return CURL_WRITEFUNC_ERROR;
  }

  static std::size_t supply(char* into, std::size_t size, std::size_t count, void* context) {
    auto& self = *static_cast<Streamer*>(context);
    const auto filled = self.request_.upload->read({into, size * count});
    if (!filled) {
      self.ended_ = fail(filled.error());
      return CURL_READFUNC_ABORT;
    }
    self.source_idle_ = !*filled;
    // A proxy may take all of an upload before it lets any answer through.
    if (*filled && !self.headed_) self.silence_ = {};
    return filled->value_or(CURL_READFUNC_PAUSE);
  }

  Result<> hand_over_head() {
    if (std::exchange(headed_, true)) return {};
    long status = 0;
    const char* type = nullptr;
    curl_easy_getinfo(transfer_.easy(), CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(transfer_.easy(), CURLINFO_CONTENT_TYPE, &type);
    const std::string lower = ascii_lower(type != nullptr ? type : "");
    return request_.on_head(status, trim(std::string_view(lower).substr(0, lower.find(';'))));
  }

  Result<> between_steps() {
    if (silence_ > request_.patience) {
      return fail(Fault::Unavailable, "{}: it has sent nothing for {:g} s", request_.peer,
                  std::chrono::duration<double>(request_.patience).count());
    }
    if (request_.on_tick && Clock::now() >= next_tick_) {
      SLUICE_TRY(request_.on_tick());
      next_tick_ = Clock::now() + tick_interval;
    }
    const auto before = Clock::now();
    transfer_.wait(source_idle_ ? request_.upload->descriptor : -1, tick_interval);
    // A much longer wait means that this process was suspended.
    silence_ += std::min<Clock::duration>(Clock::now() - before, 2 * tick_interval);
    if (std::exchange(source_idle_, false)) curl_easy_pause(transfer_.easy(), CURLPAUSE_CONT);
    return {};
  }

  const StreamRequest& request_;
  Multi multi_ = make_multi();
  Transfer transfer_{multi_.get()};
  /// Set when a callback has ended the exchange.
  std::optional<Result<>> ended_;
  bool headed_ = false;
  bool source_idle_ = false;
  Clock::duration silence_{};
  Clock::time_point next_tick_;
};

}  // namespace

Result<> stream_http(const StreamRequest& request) { return Streamer(request).run(); }

}  // namespace sluice::net

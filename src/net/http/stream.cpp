#include "net/http/stream.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <ctime>

#include "base/core/strings.h"

namespace sluice::http {
namespace {

std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  ::gmtime_r(&now, &parts);
  std::array<char, 40> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%a, %d %b %Y %T GMT", &parts)};
}

bool may_send(const std::string& name, const std::string& value) {
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7F; };
  const std::string lower = ascii_lower(name);
  return std::ranges::none_of(name, is_control) && std::ranges::none_of(value, is_control) &&
         lower != "content-length" && lower != "transfer-encoding" && lower != "connection";
}

}  // namespace

HttpStream::HttpStream(net::Accepted accepted,
                       const std::shared_ptr<const net::ServerCertificate>& tls)
    : transport_(std::move(accepted.socket)),
      certificate_(tls),
      peer_(std::move(accepted.peer)),
      wants_tls_(tls != nullptr) {
  next_request();
}

void HttpStream::next_request() {
  message_ = {.request = {.peer = peer_, .tls = wants_tls_}};
  parser_.emplace(message_);
  if (unread_.empty()) {
    unread_ = {};
    input_ = {};
  }
}

Moved HttpStream::choose_protocol() {
  char first = 0;
  const Moved seen = transport_.peek(first);
  if (seen != 1U) return seen;
  if (first == net::tls_handshake) transport_.start_tls(net::accept_tls(*certificate_));
  certificate_.reset();
  return seen;
}

Moved HttpStream::fill(std::size_t most) {
  if (certificate_) {
    if (const Moved seen = choose_protocol(); seen != 1U) return seen;
  }
  const std::size_t kept = unread_.size();
  if (kept > 0) std::memmove(input_.data(), std::to_address(unread_.begin()), kept);
  input_.reserve(kept + most, kept);
  const Moved moved = transport_.read({input_.data() + kept, most});
  unread_ = {input_.data(), kept + moved.value_or(0)};
  return moved;
}

std::expected<Bytes, Refusal> HttpStream::parse() {
  if (!message_.started && !unread_.empty() && transport_.tls() == nullptr) {
    message_.request.tls = false;
    if (wants_tls_) return std::unexpected(Refusal{400, "this port speaks TLS; use https://"});
    if (unread_.front() == net::tls_handshake) {
      return std::unexpected(Refusal{400, "this port does not speak TLS; use http://"});
    }
  }
  const bool in_head = !message_.has_head;
  while (!message_.whole && !(in_head && message_.has_head)) {
    const std::size_t before = unread_.size();
    auto piece = parser_->take(unread_);
    if (!piece || !piece->empty() || unread_.size() == before) return piece;
  }
  return Bytes();
}

Moved HttpStream::discard() {
  unread_ = {};
  input_.reserve(64 * kib);
  return transport_.read_raw({input_.data(), 64 * kib});
}

void HttpStream::invite_body() {
  if (std::exchange(message_.expects_continue, false)) queue("HTTP/1.1 100 Continue\r\n\r\n");
}

bool HttpStream::queue_head(int status, const Pairs& headers, std::string_view framing) {
  // What is left of a request would be taken for the next.
  if (!message_.keep_alive || !message_.whole) last_ = true;
  output_ += formatted("HTTP/1.1 {} {}\r\nDate: {}\r\n", status, status_phrase(status), date_now());
  for (const auto& [name, value] : headers) {
    if (may_send(name, value)) output_ += formatted("{}: {}\r\n", name, value);
  }
  const bool has_content = status != 204 && status != 304;
  if (has_content) queue(framing);
  if (last_ || message_.old) queue(last_ ? "Connection: close\r\n" : "Connection: keep-alive\r\n");
  queue("\r\n");
  return has_content && message_.request.method != "HEAD";
}

void HttpStream::answer(const HttpServerResponse& response) {
  const std::string length =
      formatted("Content-Length: {}\r\n", response.body.size() + response.lasting.size());
  if (!queue_head(response.status, response.headers, length)) return;
  queue(response.body);
  lasting_ = response.lasting;
}

Framing HttpStream::begin(int status, const Pairs& headers) {
  // After HEAD the client would take the connection to be free while the handler still runs.
  if (message_.old || message_.request.method == "HEAD") last_ = true;
  if (!queue_head(status, headers, message_.old ? "" : "Transfer-Encoding: chunked\r\n")) {
    return Framing::None;
  }
  if (!message_.old) return Framing::Chunks;
  // Nothing but a reset tells such a client that the answer was cut.
  transport_.reset_on_close(true);
  return Framing::UntilClose;
}

Moved HttpStream::flush() {
  std::size_t total = 0;
  while (has_output()) {
    const Bytes rest = output_.empty() ? lasting_ : Bytes(output_).substr(written_);
    const Moved moved = transport_.write({&rest, 1});
    if (!moved) return moved;
    if (*moved == 0) break;
    total += *moved;
    if (output_.empty()) {
      lasting_.remove_prefix(*moved);
    } else if (*moved < rest.size()) {
      written_ += *moved;
    } else {
      std::string().swap(output_);
      written_ = 0;
    }
  }
  return total;
}

}  // namespace sluice::http

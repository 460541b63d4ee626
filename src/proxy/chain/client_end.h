#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>

#include "proxy/chain/frame.h"
#include "proxy/chain/login_watch.h"

namespace sluice::proxy {

/// The client's side of a chain. It turns the client's frames into requests, and gives the
/// responses back in the order of the requests. Its chain owns it, on the connection's thread.
class ClientEnd {
 public:
  /// What is to be sent, and why the connection then ends, if it does.
  struct Reply {
    std::string bytes;
    std::optional<std::string> close_reason;
  };

  explicit ClientEnd(const LoginWatch& login) : login_(login) {}

  /// A request for the filters, or null for one that is answered here.
  Result<FramePtr> admit(std::string bytes);

  /// Whether `frame` must wait for earlier requests' answers, because a SASL request goes alone.
  /// Until one is answered, who sent later requests is not known. And the filters of an earlier
  /// request may need the broker, which takes nothing else during a login.
  [[nodiscard]] bool has_to_wait(Bytes frame) const;

  Result<> answer(FramePtr response);

  /// The next reply, once all those before it have been taken.
  std::optional<Reply> next_reply();

  [[nodiscard]] std::size_t unanswered() const { return turns_.size(); }
  /// The size of the replies that have not been taken.
  [[nodiscard]] std::size_t reply_bytes() const { return reply_bytes_; }

 private:
  struct Turn {
    std::uint64_t number;
    std::optional<Reply> reply;
  };

  FramePtr enter(FramePtr request);
  Result<FramePtr> answer_here(FramePtr request, std::shared_ptr<void> response);
  Result<FramePtr> refuse_api_versions(std::int32_t correlation_id);
  Result<FramePtr> check_handshake(FramePtr request);
  FramePtr wrap_token(Bytes token);
  Result<Reply> unwrap_token(Frame& response);

  const LoginWatch& login_;
  std::list<Turn> turns_;
  std::uint64_t requests_ = 0;
  std::size_t reply_bytes_ = 0;
  bool logging_in_ = false;
  /// After version 0 of SaslHandshake, tokens come with no header until the login ends.
  bool bare_tokens_ = false;
};

}  // namespace sluice::proxy

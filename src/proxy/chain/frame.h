#pragma once

#include <any>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "kafka/protocol/layout.h"
#include "proxy/chain/configured_filter.h"
#include "sluice/proxy/later.h"
#include "sluice/wire/header.h"

namespace sluice::proxy {

/// How many bytes at the start of a frame give its size.
inline constexpr std::size_t size_prefix = 4;

/// Thrown through a filter that asked for a body which does not decode.
struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What a request and its response have in common. It moves from the one to the other.
struct InFlight {
  const wire::Api* api = nullptr;
  wire::Version version = 0;
  /// The client's. The broker is given another.
  std::int32_t correlation_id = 0;
  bool expects_response = true;
  /// Its position among the client's requests, from 1. Zero for a filter's own.
  std::uint64_t number = 0;
  /// What filters gave to `AnyRequest::carry`, each with its filter's stage.
  std::vector<std::pair<std::size_t, std::any>> carried;

  /// For a filter's own request: its answer passes no stage before this one.
  std::size_t first_stage = 0;
  std::uint64_t question = 0;
  std::optional<Promise<std::shared_ptr<const void>>> asker;

  /// The client sent a SASL token with no header, and wants the answer without one.
  bool bare_token = false;
  /// Why the connection ends with this exchange, if it does.
  std::optional<std::string> close_reason;

  [[nodiscard]] bool is_own() const { return number == 0; }
};

/// A request or a response on its way through a chain.
struct Frame {
  /// These two decode only the header. `bytes` start with their size. The version is not checked.
  static Result<std::unique_ptr<Frame>> request(std::string bytes, const wire::Api& api);
  static Result<std::unique_ptr<Frame>> response(std::string bytes, InFlight exchange);
  /// A frame that the proxy or a filter made, which has a `body` and no bytes yet.
  static std::unique_ptr<Frame> made(Direction side, InFlight exchange, std::shared_ptr<void> body);

  [[nodiscard]] wire::ApiKey key() const { return exchange.api->key; }
  [[nodiscard]] const wire::MessageLayout& layout() const {
    return side == Direction::Request ? *exchange.api->request : *exchange.api->response;
  }

  /// The body, as a message of `layout`.
  Result<void*> decode();

  template <wire::Message M>
  Result<M*> decode_as() {
    return static_cast<M*>(SLUICE_TRY(decode()));
  }

  /// Gives up the bytes to send, which have `correlation_id`.
  Result<std::string> finish(std::int32_t correlation_id);

  Direction side = Direction::Request;
  InFlight exchange;
  std::string bytes;
  /// Where the body starts in `bytes`.
  std::size_t body_at = 0;
  wire::RequestHeader request_header;
  wire::ResponseHeader response_header;
  std::shared_ptr<void> body;
  bool body_edited = false;
  bool header_edited = false;
  /// The frame is sent nowhere, and only keeps its place so that the connection closes in its turn.
  bool discarded = false;
  /// What the body may point into, beside `bytes`.
  std::forward_list<std::string> kept;
  /// For a response that a filter made: the request, which the body may point into.
  std::unique_ptr<Frame> answered;
};

using FramePtr = std::unique_ptr<Frame>;

}  // namespace sluice::proxy

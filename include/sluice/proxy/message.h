#pragma once

#include <any>
#include <cstddef>
#include <string>

#include "sluice/bytes.h"
#include "sluice/wire/header.h"
#include "sluice/wire/message.h"

// A filter is handed a message through one of these handles. Take it by value. It, and all that it
// gives, lasts until the filter's result is ready.

namespace sluice::proxy {

struct Frame;

/// A handle on a request or a response of any API. It does not own the message.
class AnyMessage {
 public:
  AnyMessage(Frame& frame, std::size_t stage) : frame_(&frame), stage_(stage) {}

  [[nodiscard]] wire::ApiKey api_key() const;
  [[nodiscard]] wire::Version version() const;
  /// The size in bytes, as the message arrived. Zero for one that a filter made.
  [[nodiscard]] std::size_t size() const;
  /// Whether it is the request of a filter nearer the client, or the answer to that.
  [[nodiscard]] bool is_own() const;

  /// The body, decoded on first use. A malformed one, or an `M` of another API, throws.
  template <wire::Message M>
  [[nodiscard]] const M& as() const {
    return *static_cast<const M*>(decoded(M::layout, false));
  }

  /// The body, to be changed. It throws as `as` does. A message that no filter edits goes on as the
  /// bytes that came.
  template <wire::Message M>
  [[nodiscard]] M& edit_as() const {
    return *static_cast<M*>(decoded(M::layout, true));
  }

  /// Keeps `bytes` for as long as the message, so that a `records` field can point to them.
  [[nodiscard]] Bytes keep(std::string bytes) const;

 protected:
  [[nodiscard]] Frame& frame() const { return *frame_; }
  [[nodiscard]] std::size_t stage() const { return stage_; }

 private:
  [[nodiscard]] void* decoded(const wire::MessageLayout& layout, bool edit) const;

  Frame* frame_;
  std::size_t stage_;
};

class AnyRequest : public AnyMessage {
 public:
  using AnyMessage::AnyMessage;

  [[nodiscard]] const wire::RequestHeader& header() const;
  /// Changes to the API, the version and the correlation id are ignored.
  [[nodiscard]] wire::RequestHeader& edit_header() const;

  /// False only for a Produce with acks=0. Editing `acks` to or from 0 closes the connection.
  [[nodiscard]] bool expects_response() const;

  /// Hands `state` to this filter's handler of the response. It is dropped if none comes.
  void carry(std::any state) const;
};

class AnyResponse : public AnyMessage {
 public:
  using AnyMessage::AnyMessage;

  /// The header has the correlation id of the request, as the filter saw that.
  [[nodiscard]] const wire::ResponseHeader& header() const;
  /// A change to the correlation id is ignored.
  [[nodiscard]] wire::ResponseHeader& edit_header() const;

  /// What this filter's `AnyRequest::carry` was given, or null if that was no `T`.
  template <typename T>
  [[nodiscard]] T* carried() const {
    return std::any_cast<T>(carried_state());
  }

 private:
  [[nodiscard]] std::any* carried_state() const;
};

/// A handle on a message whose type is known to be `M`.
template <wire::Message M, typename Any>
class Typed : public Any {
 public:
  explicit Typed(const Any& message) : Any(message) {}

  [[nodiscard]] const M& body() const { return this->template as<M>(); }
  [[nodiscard]] M& edit() const { return this->template edit_as<M>(); }
};

template <wire::Message M>
using Request = Typed<M, AnyRequest>;

template <wire::Message M>
using Response = Typed<M, AnyResponse>;

}  // namespace sluice::proxy

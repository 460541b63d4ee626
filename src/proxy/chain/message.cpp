#include "sluice/proxy/message.h"

#include "proxy/chain/frame.h"

namespace sluice::proxy {

wire::ApiKey AnyMessage::api_key() const { return frame_->key(); }
wire::Version AnyMessage::version() const { return frame_->exchange.version; }
std::size_t AnyMessage::size() const { return frame_->bytes.size(); }
bool AnyMessage::is_own() const { return frame_->exchange.is_own(); }

Bytes AnyMessage::keep(std::string bytes) const {
  // As with a frame from a socket, vector code may read past the end.
  bytes.reserve(bytes.size() + buffer_padding);
  return frame_->kept.emplace_front(std::move(bytes));
}

void* AnyMessage::decoded(const wire::MessageLayout& layout, bool edit) const {
  if (&layout != &frame_->layout()) {
    throw std::logic_error(formatted("it took a {} for a {}", frame_->layout().name, layout.name));
  }
  const auto body = frame_->decode();
  if (!body) throw Malformed(body.error().message);
  if (edit) frame_->body_edited = true;
  return *body;
}

const wire::RequestHeader& AnyRequest::header() const { return frame().request_header; }

wire::RequestHeader& AnyRequest::edit_header() const {
  frame().header_edited = true;
  return frame().request_header;
}

bool AnyRequest::expects_response() const { return frame().exchange.expects_response; }

void AnyRequest::carry(std::any state) const {
  auto& carried = frame().exchange.carried;
  std::erase_if(carried, [&](const auto& entry) { return entry.first == stage(); });
  carried.emplace_back(stage(), std::move(state));
}

const wire::ResponseHeader& AnyResponse::header() const { return frame().response_header; }

wire::ResponseHeader& AnyResponse::edit_header() const {
  frame().header_edited = true;
  return frame().response_header;
}

std::any* AnyResponse::carried_state() const {
  for (auto& [owner, state] : frame().exchange.carried) {
    if (owner == stage()) return &state;
  }
  return nullptr;
}

}  // namespace sluice::proxy

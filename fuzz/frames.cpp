// Kafka's frames. The first byte chooses between a message's body and a client's stream.

#include "fuzz.h"
#include "kafka/protocol/frame.h"
#include "proxy/chain/frame.h"
#include "proxy/runtime/framer.h"

namespace sluice::fuzz {
namespace {

/// What was read can be written, and writing it again changes nothing.
void check_body(const wire::MessageLayout& layout, wire::Version version, Bytes body) {
  const auto message = layout.make();
  if (!wire::decode_message(layout, body, version, message.get())) return;
  std::string written;
  require(wire::encode_message(layout, message.get(), version, written).has_value());
  const Exact copy(written);
  const auto again = layout.make();
  require(wire::decode_message(layout, copy, version, again.get()).has_value(), {layout.name});
  std::string rewritten;
  require(wire::encode_message(layout, again.get(), version, rewritten).has_value());
  require(rewritten == written, {layout.name});
}

/// The API, its side, its version, then a response's header or nothing, and the body.
void check_message(Bytes input) {
  const wire::Api& api = wire::apis()[take_byte(input) % wire::apis().size()];
  const unsigned choice = take_byte(input);
  const bool is_response = (choice & 1) != 0;
  const wire::MessageLayout& layout = is_response ? *api.response : *api.request;
  const auto version = static_cast<wire::Version>(choice / 2 % (layout.versions.last + 2));
  check_body(layout, version, input);
  wire::ResponseHeader header;
  if (const auto body = wire::decode_header(input, api.key, version, header)) {
    require(input.ends_with(*body));
  }
}

/// The frames of a stream that arrives `step` bytes at a time, and whether it was accepted.
std::pair<std::vector<std::string>, bool> cut(Bytes stream, std::size_t step) {
  proxy::Framer framer(mib, 16);
  std::vector<std::string> frames;
  std::vector<char> spare(step);
  while (!stream.empty()) {
    const std::span<char> room = framer.room(spare);
    const std::size_t size = stream.copy(room.data(), std::min(step, room.size()));
    stream.remove_prefix(size);
    if (!framer.take({room.data(), size}, frames)) return {frames, false};
  }
  if (framer.mid_frame()) require(!framer.progress().empty());
  return {frames, true};
}

void check_request(const std::string& bytes) {
  wire::RequestHeader header;
  if (!wire::decode_header(Exact(Bytes(bytes).substr(proxy::size_prefix)), header)) return;
  const wire::Api& api = *wire::find_api(header.api_key);
  const auto frame = proxy::Frame::request(bytes, api);
  if (!frame) return;
  (*frame)->header_edited = true;
  (*frame)->body_edited = (*frame)->decode().has_value();
  const auto written = (*frame)->finish(header.correlation_id);
  require(written.has_value(), {written ? "" : written.error().message});
  const auto again = proxy::Frame::request(*written, api);
  require(again && (*again)->request_header == header);
  require((*again)->exchange.expects_response == (*frame)->exchange.expects_response);
}

/// The size of each read, then the stream.
void check_stream(Bytes input) {
  const std::size_t step = 1 + take_byte(input);
  const auto outcome = cut(input, step);
  require(outcome == cut(input, input.size() + 1));
  for (const std::string& frame : outcome.first) {
    require(input.starts_with(frame));
    input.remove_prefix(frame.size());
    check_request(frame);
  }
}

}  // namespace

void run(Bytes input) {
  if (take_byte(input) == 's') return check_stream(input);
  check_message(input);
}

}  // namespace sluice::fuzz

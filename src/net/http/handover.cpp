#include "net/http/handover.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace sluice::http {
namespace {

constexpr std::chrono::milliseconds question_interval{50};
constexpr std::size_t upload_piece = 256 * kib;

std::unexpected<Error> gone() { return fail(Fault::Cancelled, "the client left"); }

}  // namespace

bool Handover::client_left() const { return signals_.cut || stream_.transport().hung_up(); }

Result<> Handover::go_on(Moved moved, const GiveUp& give_up) {
  if (!moved || signals_.cut) return gone();
  if (*moved > 0) return {};
  stream_.transport().wait(question_interval);
  // By the clock, so that a client that trickles is asked about as often as one that stalls.
  if (const auto now = Clock::now(); now >= next_question_) {
    next_question_ = now + question_interval;
    if (give_up && give_up()) return fail(Fault::Cancelled, "the wait for the client was ended");
  }
  return {};
}

Result<> Handover::flush(const GiveUp& give_up) {
  while (stream_.has_output()) SLUICE_TRY(go_on(stream_.flush(), give_up));
  return {};
}

Result<Bytes> Handover::receive(const GiveUp& give_up) {
  if (malformed_) return fail(*malformed_);
  next_question_ = Clock::now() + question_interval;
  if (stage_ == Stage::Unanswered) stream_.invite_body();
  SLUICE_TRY(flush(give_up));
  while (true) {
    const auto piece = stream_.parse();
    if (!piece) return fail(malformed_.emplace(Fault::Invalid, piece.error().reason));
    if (!piece->empty() || stream_.message().whole) return *piece;
    SLUICE_TRY(go_on(stream_.fill(upload_piece), give_up));
  }
}

void Handover::respond(HttpServerResponse response) {
  if (stage_ != Stage::Unanswered) return;
  stage_ = Stage::Answered;
  if (signals_.draining) stream_.close_after();
  stream_.answer(response);
  stream_.flush();
}

void Handover::begin(int status, Pairs headers) {
  if (stage_ != Stage::Unanswered) return;
  stage_ = Stage::Streaming;
  if (signals_.draining) stream_.close_after();
  stream_.invite_body();
  framing_ = stream_.begin(status, headers);
  stream_.flush();
}

Result<> Handover::write(std::span<Bytes> parts, const GiveUp& give_up) {
  SLUICE_TRY(flush(give_up));
  while (!std::ranges::all_of(parts, &Bytes::empty)) {
    const Moved moved = stream_.transport().write(parts);
    SLUICE_TRY(go_on(moved, give_up));
    std::size_t left = *moved;
    for (Bytes& part : parts) {
      const std::size_t taken = std::min(left, part.size());
      part.remove_prefix(taken);
      left -= taken;
    }
  }
  return {};
}

Result<> Handover::send(Bytes bytes, const GiveUp& give_up) {
  if (stage_ != Stage::Streaming) return fail(Fault::Cancelled, "the answer has ended");
  // The stage stays `Broken` if this call ends any other way, an exception from `give_up` included.
  stage_ = Stage::Broken;
  if (client_left()) return gone();
  next_question_ = Clock::now() + question_interval;
  std::array<Bytes, 3> parts{{{}, framing_ == Framing::None ? Bytes() : bytes, {}}};
  std::array<char, 18> line{};
  if (framing_ == Framing::Chunks && !bytes.empty()) {
    char* const end = std::to_chars(line.begin(), line.end() - 2, bytes.size(), 16).ptr;
    parts[2] = "\r\n";
    parts[0] = {line.data(), std::ranges::copy(parts[2], end).out};
  }
  SLUICE_TRY(write(parts, give_up));
  stage_ = Stage::Streaming;
  return {};
}

void Handover::finish() {
  if (stage_ != Stage::Streaming) return;
  stage_ = Stage::Answered;
  if (framing_ == Framing::Chunks) stream_.queue("0\r\n\r\n");
  stream_.flush();
}

bool Handover::conclude() {
  if (stage_ == Stage::Answered) return true;
  // A missing last chunk shows the cut, and closing in order lets what was sent arrive.
  stream_.close_after();
  return stage_ != Stage::Broken && framing_ != Framing::UntilClose;
}

}  // namespace sluice::http

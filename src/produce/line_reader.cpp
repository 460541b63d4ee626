#include "produce/line_reader.h"

#include <algorithm>

#include "base/strings.h"
#include "produce/draft.h"
#include "text/utf8.h"

namespace sluice::produce {
namespace {

/// The longest byte order mark.
constexpr std::size_t telling_size = 4;
/// How much of a file is searched for an LF before a lone CR is taken to end a line.
constexpr std::size_t look_ahead = 16 * mib;
/// Some DOS and Windows tools still end a file with it.
constexpr std::string_view end_of_file_mark = "\x1A";

bool is_never_in_text(unsigned char byte) { return byte < '\a' || (byte > '\x1B' && byte < ' '); }

}  // namespace

Result<std::optional<Line>> LineReader::next() {
  for (bool has_return = false;;) {
    const std::string_view all = buffer_;
    const auto reach = [&](char stop, std::size_t from) {
      return std::min(all.find(stop, std::max(from, start_)), all.size());
    };
    without_feed_ = reach('\n', without_feed_);
    without_return_ = binary() ? all.size() : reach('\r', without_return_);
    const std::size_t end = std::min(without_feed_, without_return_);
    if (ended_ && start_ == all.size()) return std::nullopt;
    if (const std::size_t longest = feed_.longest_line(); end - start_ > longest)
      return fail(Fault::Limit, "line {} is longer than {} MiB", number_ + 1, longest / mib);
    const auto size = ending_size(end);
    // A CR at the very end is a CRLF that lost its LF.
    const bool lone = size == 1 && all[end] == '\r' && end + 1 < all.size();
    if (lone) lone_return_ = judge_return();
    if (!size || (lone && lone_return_ == LoneReturn::Undecided)) {
      SLUICE_TRY(fill());
    } else if (lone && lone_return_ == LoneReturn::IsText) {
      has_return = true;
      ++without_return_;
    } else {
      return take_line(end, *size, has_return);
    }
  }
}

LineReader::LoneReturn LineReader::judge_return() const {
  if (lone_return_ != LoneReturn::Undecided) return lone_return_;
  if (splitting_ == Splitting::Rows) return LoneReturn::EndsLine;
  if (without_feed_ < buffer_.size()) return LoneReturn::IsText;
  const bool can_wait =
      feed_.rewinds() && !ended_ && buffer_.size() < std::min(look_ahead, feed_.longest_line());
  return can_wait ? LoneReturn::Undecided : LoneReturn::EndsLine;
}

Line LineReader::take_line(std::size_t end, std::size_t ending_size, bool has_return) {
  const std::string_view all = buffer_;
  const std::size_t start = std::exchange(start_, end + ending_size);
  Line line{all.substr(start, end - start), all.substr(end, ending_size), ++number_};
  const bool returns_end = lone_return_ == LoneReturn::EndsLine;
  const bool text = splitting_ == Splitting::Text;
  if (text && has_return) line.doubt = "a CR with no LF after it was kept as part of the line";
  if (line.ending.ends_with('\n') && (text || !returns_end)) {
    if (returns_end) line.doubt = "this line ends in LF, but the ones before it were split at a CR";
    lone_return_ = LoneReturn::IsText;
  }
  return line;
}

std::optional<std::size_t> LineReader::ending_size(std::size_t at) const {
  const std::string_view rest = std::string_view(buffer_).substr(at, 3);
  // A CRLF file that was converted once more ends its lines with CR CR LF.
  for (const std::string_view ending : {"\n", "\r\n", "\r\r\n"}) {
    if (rest.starts_with(ending)) return ending.size();
    if (!ended_ && ending.starts_with(rest)) return std::nullopt;
  }
  return rest.empty() ? 0 : 1;
}

Result<> LineReader::fill() {
  buffer_.erase(0, start_);
  without_feed_ -= start_;
  without_return_ -= std::exchange(start_, 0);
  const Bytes piece = SLUICE_TRY(feed_.next(tick_));
  ended_ = piece.empty();
  if (!encoding_ || encoding_->unit_size > 1) return decode(piece);
  buffer_ += piece;
  return {};
}

Result<> LineReader::decode(Bytes piece) {
  undecoded_ += piece;
  const Bytes bytes = undecoded_;
  if (!encoding_) {
    if (bytes.size() < telling_size && !ended_ && !bytes.ends_with('\n')) return {};
    encoding_ = Encoding::of(bytes.substr(0, bytes.size() - bytes.size() % 2));
    guessed_ = encoding_->unit_size == 2 && encoding_->to_utf8(bytes.substr(0, 2)) != utf8_mark;
  }
  if (encoding_->unit_size == 1) {
    buffer_ = std::move(undecoded_);
    return {};
  }
  const std::size_t whole = encoding_->whole_size(bytes);
  if (ended_ && !bytes.empty() && whole < bytes.size()) {
    return fail(Fault::Invalid, "line {}: the UTF-{} text ends in the middle of a character",
                number_ + 1, encoding_->unit_size * 8);
  }
  buffer_ += encoding_->to_utf8(bytes.substr(0, whole));
  undecoded_.erase(0, whole);
  return {};
}

Result<std::optional<Line>> LineReader::next_filled(std::string_view significant) {
  // A warning must not be lost with a blank line.
  std::string_view doubt;
  while (auto line = SLUICE_TRY(next())) {
    if (line->doubt.empty()) line->doubt = doubt;
    if (!line->bytes.contains('\r')) doubt = line->doubt;
    Bytes& bytes = line->bytes;
    // Joining files with `cat` leaves a mark at the start of a later line.
    while (!binary() && bytes.starts_with(utf8_mark)) bytes.remove_prefix(utf8_mark.size());
    const bool blank = binary() ? bytes.empty() : trim(bytes).empty() || bytes == end_of_file_mark;
    if (!blank || (!significant.empty() && bytes.contains(significant))) return line;
  }
  return std::nullopt;
}

Result<std::string_view> LineReader::text_of(const Line& line, Warner& warner) {
  if (guessed_) warner.warn("the input has many zero bytes, so it was read as UTF-16");
  if (!line.doubt.empty()) warner.warn_at(line.number, line.doubt);
  if (binary() || text::is_utf8(line.bytes)) return line.bytes;
  if (std::ranges::any_of(line.bytes, is_never_in_text)) {
    return fail(at_line(line.number, {Fault::Invalid,
                                      "this is not text: unpack a compressed file, save a workbook "
                                      "as CSV, or send lines of any bytes with --binary"}));
  }
  warner.warn_at(line.number, "text that is not UTF-8 was read as Windows-1252");
  converted_ = Encoding().to_utf8(line.bytes);
  return converted_;
}

}  // namespace sluice::produce

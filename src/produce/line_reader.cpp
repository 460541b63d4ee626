#include "produce/line_reader.h"

#include <algorithm>

#include "base/strings.h"
#include "produce/draft.h"
#include "text/utf8.h"

namespace sluice::produce {
namespace {

/// The longest byte order mark.
constexpr std::size_t telling_size = 4;
/// Some DOS and Windows tools still end a file with it.
constexpr std::string_view end_of_file_mark = "\x1A";

bool is_never_in_text(unsigned char byte) { return byte < '\a' || (byte > '\x1B' && byte < ' '); }

}  // namespace

Result<std::optional<Line>> LineReader::next() {
  for (;;) {
    const std::string_view all = buffer_;
    const auto reach = [&](char stop, std::size_t from) {
      return std::min(all.find(stop, std::max(from, start_)), all.size());
    };
    without_feed_ = reach('\n', without_feed_);
    without_return_ = binary_ ? all.size() : reach('\r', without_return_);
    const std::size_t end = std::min(without_feed_, without_return_);
    if (ended_ && start_ == all.size()) return std::nullopt;
    if (const auto size = ending_size(end)) {
      const std::size_t start = std::exchange(start_, end + *size);
      return Line{all.substr(start, end - start), all.substr(end, *size), ++number_};
    }
    SLUICE_TRY(fill());
  }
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
  if (buffer_.size() > longest_line) {
    return fail(Fault::Limit, "line {} is longer than {} MiB", number_ + 1, longest_line / mib);
  }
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
  while (auto line = SLUICE_TRY(next())) {
    Bytes& bytes = line->bytes;
    // Joining files with `cat` leaves a mark at the start of a later line.
    while (!binary_ && bytes.starts_with(utf8_mark)) bytes.remove_prefix(utf8_mark.size());
    const bool blank = binary_ ? bytes.empty() : trim(bytes).empty() || bytes == end_of_file_mark;
    if (!blank || (!significant.empty() && bytes.contains(significant))) return line;
  }
  return std::nullopt;
}

Result<std::string_view> LineReader::text_of(const Line& line, Warner& warner) {
  if (guessed_) warner.warn("the input has many zero bytes, so it was read as UTF-16");
  if (binary_ || text::is_utf8(line.bytes)) return line.bytes;
  if (std::ranges::any_of(line.bytes, is_never_in_text)) {
    return fail(at_line(line.number, {Fault::Invalid,
                                      "this is not text: unpack a compressed file, save a workbook "
                                      "as CSV, or send lines of any bytes with --binary"}));
  }
  warner.warn("text that is not UTF-8 was read as Windows-1252");
  converted_ = Encoding().to_utf8(line.bytes);
  return converted_;
}

}  // namespace sluice::produce

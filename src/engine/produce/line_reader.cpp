#include "engine/produce/line_reader.h"

#include <algorithm>
#include <utility>

#include "base/core/strings.h"
#include "base/text/utf8.h"

namespace sluice::produce {
namespace {

constexpr std::size_t longest_byte_order_mark = 4;
/// Ctrl-Z, with which some DOS and Windows tools still end a file.
constexpr std::string_view end_of_file_mark = "\x1A";

}  // namespace

Result<std::optional<Line>> LineReader::next() {
  for (;;) {
    const std::string_view all = buffer_;
    const auto reach = [&](char stop, std::size_t from) {
      return std::min(all.find(stop, std::max(from, start_)), all.size());
    };
    without_lf_ = reach('\n', without_lf_);
    without_cr_ = binary_ ? all.size() : reach('\r', without_cr_);
    const std::size_t end = std::min(without_lf_, without_cr_);
    if (const std::size_t longest = longest_line(); end - start_ > longest)
      return fail(Fault::Limit, "line {} is longer than {} MiB", number_ + 1, longest / mib);

    const std::string_view rest = all.substr(end, 2);
    if (stuck_ && rest.empty())
      return fail(Fault::Invalid, "line {} is not {} text", number_ + 1, *encoding_);
    if (ended_ && start_ == all.size()) return std::nullopt;
    if (!ended_ && !stuck_ && (rest.empty() || rest == "\r")) {
      SLUICE_TRY(fill());
      continue;
    }
    const std::string_view ending = rest == "\r\n" ? rest : rest.substr(0, 1);
    const std::size_t start = std::exchange(start_, end + ending.size());
    return Line{all.substr(start, end - start), ending, ++number_};
  }
}

Result<> LineReader::fill() {
  buffer_.erase(0, start_);
  without_lf_ -= start_;
  without_cr_ -= std::exchange(start_, 0);
  const Bytes piece = SLUICE_TRY(feed_.next(tick_));
  ended_ = piece.empty();
  if (started_ && !decoder_) {
    buffer_ += piece;
    return {};
  }
  undecoded_ += piece;
  if (!started_) {
    if (undecoded_.size() < longest_byte_order_mark && !ended_ && !undecoded_.ends_with('\n'))
      return {};
    started_ = true;
    if (auto marked = marked_encoding(undecoded_)) encoding_ = std::move(marked);
    if (encoding_ && encoding_ != "UTF-8") decoder_ = SLUICE_TRY(TextDecoder::open(*encoding_));
  }
  if (!decoder_) {
    buffer_ = std::exchange(undecoded_, {});
    return {};
  }
  Bytes rest = undecoded_;
  stuck_ = !decoder_->convert(rest, buffer_, ended_);
  undecoded_.erase(0, undecoded_.size() - rest.size());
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

Result<> LineReader::check_text(const Line& line) const {
  if (binary_) return {};
  // UTF-16 with no mark would pass for UTF-8 that is full of NULs.
  const bool wide = !encoding_ && line.number == 1 && line.bytes.contains('\0');
  if (!wide && text::is_utf8(line.bytes)) return {};
  return fail(Fault::Invalid,
              "line {} is not UTF-8 text: name its encoding with --encoding NAME, such as {}; "
              "unpack a compressed file, save a workbook as CSV, or send lines of any bytes with "
              "--binary",
              line.number, wide ? "UTF-16LE" : "windows-1252");
}

}  // namespace sluice::produce

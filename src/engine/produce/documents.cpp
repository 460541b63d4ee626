#include "engine/produce/documents.h"

#include <algorithm>

#include "base/json/grammar.h"

namespace sluice::produce {
namespace {

/// The place of the quote that closes the string at `at`, or the size of the line.
std::size_t closing_quote(std::string_view line, std::size_t at) {
  for (++at; at < line.size() && line[at] != '"'; ++at) {
    if (line[at] == '\\') ++at;
  }
  return std::min(at, line.size());
}

/// kcat copies a record's bytes into its JSON whether they are UTF-8 or not.
bool has_kcat_members(Bytes line) {
  return line.contains(R"(,"broker":)") && line.contains(R"(,"payload":)");
}

}  // namespace

std::optional<std::size_t> ValueScanner::end_in(std::string_view line) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char next = line[at];
    if (json::is_blank(next)) continue;
    if (next == '"') {
      at = closing_quote(line, at);
      if (at == line.size()) return at;
    } else if (next == '{' || next == '[') {
      if (last_ != ',' && last_ != ':' && last_ != '[') return at;
      ++depth_;
    } else if (depth_ == 0) {
      return std::min(line.find_first_of(",] \t", at + 1), line.size());
    } else if (next == '}' || next == ']') {
      --depth_;
    }
    if (depth_ == 0) return at + 1;
    last_ = next;
  }
  return std::nullopt;
}

Result<InputDocument> take_document(LineReader& lines, std::string_view& rest, std::uint64_t number,
                                    std::string& scratch) {
  ValueScanner scanner;
  InputDocument document{.line = number, .last_line = number};
  scratch.clear();
  std::optional<std::size_t> end;
  while (!(end = scanner.end_in(rest))) {
    scratch.append(rest) += '\n';
    if (const std::size_t longest = lines.longest_line(); scratch.size() > longest) {
      return fail(Fault::Limit, "line {}: the JSON that starts here is longer than {} MiB", number,
                  longest / mib);
    }
    const auto line = SLUICE_TRY(lines.next());
    rest = line ? line->bytes : "";
    if (!line) break;
    SLUICE_TRY(lines.check_text(*line));
    document.last_line = line->number;
  }
  document.text = rest.substr(0, end.value_or(0));
  rest.remove_prefix(document.text.size());
  if (!scratch.empty()) document.text = scratch += document.text;
  return document;
}

Result<std::optional<InputDocument>> DocumentReader::next() {
  while (SLUICE_TRY(skip_blanks())) {
    if (SLUICE_TRY(take_punctuation())) continue;
    place_ = in_array() ? Place::AfterElement : Place::Loose;
    const InputDocument document = SLUICE_TRY(take_document(lines_, rest_, number_, scratch_));
    number_ = document.last_line;
    return document;
  }
  if (!in_array() || place_ == Place::AfterArray) return std::nullopt;
  return fail(at_line(number_, {Fault::Invalid, "the input ends before its array does"}));
}

Result<bool> DocumentReader::skip_blanks() {
  while (!rest_.empty() && json::is_blank(rest_.front())) rest_.remove_prefix(1);
  if (!rest_.empty()) return true;
  const auto line = SLUICE_TRY(lines_.next_filled());
  if (!line) return false;
  if (auto plain = lines_.check_text(*line); !plain && !has_kcat_members(line->bytes))
    return fail(std::move(plain).error());
  rest_ = line->bytes.substr(line->bytes.find_first_not_of(" \t"));
  number_ = line->number;
  return true;
}

Result<bool> DocumentReader::take_punctuation() {
  const auto move = [this](char sign, Place place) {
    const bool taken = json::take(rest_, sign);
    if (taken) place_ = place;
    return taken;
  };
  switch (place_) {
    case Place::Start:
      return move('[', Place::ArrayStart);
    case Place::ArrayStart:
      return move(']', Place::AfterArray);
    case Place::AfterElement:
      if (move(',', Place::AfterComma) || move(']', Place::AfterArray)) return true;
      return fail(at_line(number_, {Fault::Invalid, "not valid JSON: a comma or ] is required"}));
    case Place::AfterArray:
      return fail(at_line(number_, {Fault::Invalid,
                                    "more follows the array that holds the records; --input lines "
                                    "sends each line as a value"}));
    default:
      return false;
  }
}

}  // namespace sluice::produce

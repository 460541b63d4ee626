#include "base/text/folded_search.h"

#include <algorithm>
#include <map>

#include "base/text/fold.h"
#include "base/text/utf8.h"

namespace sluice::text {
namespace {

/// The ways in which a text can write one character of the needle.
struct Spellings {
  std::size_t offset = 0;  ///< In a match that has only usual spellings.
  std::size_t longest = 0;
  /// One probe for each byte of the shortest spellings, which are nearly always the only ones.
  std::vector<Probe> usual;
  /// Longer spellings, such as the Kelvin sign for `k`, which shift all that follows.
  std::vector<std::string> unusual;
};

/// Makes `probes` take `bytes`, when these are at `offset`.
void admit(std::vector<Probe>& probes, std::string_view bytes, std::size_t offset) {
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (i == probes.size()) probes.push_back(Probe::exact(offset + i, bytes[i]));
    probes[i].widen(bytes[i]);
  }
}

Spellings spellings_of(char32_t character, std::size_t offset) {
  Spellings spellings{.offset = offset};
  for (const char32_t variant : case_variants(character)) {
    std::string bytes;
    append_utf8(bytes, variant);
    spellings.longest = bytes.size();
    if (spellings.usual.empty() || spellings.usual.size() == bytes.size()) {
      admit(spellings.usual, bytes, offset);
    } else {
      spellings.unusual.push_back(bytes);
    }
  }
  return spellings;
}

std::vector<std::size_t> fallbacks_of(const std::u32string& needle) {
  std::vector<std::size_t> fallback(needle.size() + 1);
  for (std::size_t i = 1, matched = 0; i < needle.size(); ++i) {
    while (matched > 0 && needle[i] != needle[matched]) matched = fallback[matched];
    if (needle[i] == needle[matched]) ++matched;
    fallback[i + 1] = matched;
  }
  return fallback;
}

}  // namespace

FoldedSearch::FoldedSearch(std::string_view needle)
    : needle_(fold(needle)), fallback_(fallbacks_of(needle_)) {
  if (!needle_.empty()) choose_scanners();
}

void FoldedSearch::choose_scanners() {
  std::vector<Spellings> characters;
  std::vector<Probe> probes;
  for (const char32_t character : needle_) {
    characters.push_back(spellings_of(character, probes.size()));
    probes.insert(probes.end(), characters.back().usual.begin(), characters.back().usual.end());
  }
  probes = rarest(std::move(probes));
  const std::size_t first = std::ranges::min(probes, {}, &Probe::offset).offset;
  const std::size_t last = std::ranges::max(probes, {}, &Probe::offset).offset;
  for (Probe& probe : probes) probe.offset -= first;
  scanners_.emplace_back(probes, ProbeScanner::Lead::Common);

  // An unusual spelling under or between the probes gets past them, so it needs a scanner of its
  // own.
  std::map<std::string, std::vector<Probe>> unusual;
  for (const Spellings& character : characters) {
    longest_match_ += character.longest;
    if (character.offset > last) continue;
    if (character.offset <= first) lead_in_ = longest_match_;
    if (character.offset + character.usual.size() <= first) continue;
    for (const std::string& bytes : character.unusual) {
      admit(unusual[bytes.substr(0, 2)], bytes, 0);
    }
    if (!character.unusual.empty()) lead_in_ = longest_match_;
  }
  for (const auto& [start, group] : unusual)
    scanners_.emplace_back(group, ProbeScanner::Lead::Rare);
}

std::size_t FoldedSearch::next_candidate(Bytes text, std::size_t from) const {
  if (scanners_.size() == 1) return scanners_.front().find(text, from, text.size());
  return find_by_blocks(from, text.size(), [&](std::size_t begin, std::size_t end) {
    for (const ProbeScanner& scanner : scanners_) end = scanner.find(text, begin, end);
    return end;
  });
}

Span FoldedSearch::match_ending_at(Bytes text, std::size_t end) const {
  std::size_t begin = end;
  for (std::size_t characters = 0; characters < needle_.size();) {
    if (!is_continuation(text[--begin])) ++characters;
  }
  return {.begin = begin, .end = end};
}

std::optional<Span> FoldedSearch::find(Bytes text, std::size_t from) const {
  if (needle_.empty()) return Span{.begin = from, .end = from};
  constexpr char32_t no_character = 0x110000;
  for (std::size_t at = from; at < text.size();) {
    const std::size_t candidate = next_candidate(text, at);
    if (candidate == text.size()) break;
    // Landing inside a character is harmless: its remaining bytes are ill-formed.
    if (candidate - at > lead_in_) at = candidate - lead_in_;

    for (std::size_t matched = 0; at < text.size() && (at <= candidate || matched > 0);) {
      char32_t character = static_cast<unsigned char>(text[at]);
      if (character < 0x80) {
        ++at;
      } else {
        const CodePoint next = decode_utf8(text.substr(at));
        character = next.valid ? next.value : no_character;
        at += next.size;
      }
      character = fold(character);
      while (matched > 0 && character != needle_[matched]) matched = fallback_[matched];
      if (character == needle_[matched]) ++matched;
      if (matched == needle_.size()) return match_ending_at(text, at);
    }
  }
  return std::nullopt;
}

}  // namespace sluice::text

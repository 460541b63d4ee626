#include "engine/filter/stored_search.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>

#include "base/core/strings.h"
#include "base/json/grammar.h"
#include "base/text/fold.h"
#include "base/text/regex.h"
#include "base/text/utf8.h"
#include "sluice/format.h"

namespace sluice::filter {
namespace {

using text::Probe;
using text::ProbeScanner;

/// Any part of a literal will do, and a short one keeps the work at each place small. Identifiers
/// differ most at their ends.
Bytes tail_of(Bytes literal) {
  constexpr std::size_t longest = 48;
  return literal.substr(literal.size() - std::min(literal.size(), longest));
}

std::string_view whole_characters(std::string_view text) {
  while (text::is_continuation(text.front())) text.remove_prefix(1);
  return text;
}

/// Whether an escape of `character`, which follows `before`, may be a piece of another escape that
/// shows only when this one has been decoded.
bool may_spell_an_escape(char32_t character, Bytes before) {
  constexpr std::size_t longest_start = std::string_view("\\u000").size();
  if (character == '\\' || json::is_surrogate(character)) return true;
  const auto byte = static_cast<char>(character);
  return character < 0x80 && (is_digit(byte) || is_letter(byte)) &&
         before.substr(before.size() - std::min(before.size(), longest_start)).contains('\\');
}

/// One scanner for each block of 256 characters that the literal's spellings touch. An ASCII
/// literal thus passes over the escapes of other scripts, and over `\u00e8`.
std::vector<ProbeScanner> unicode_escape_scanners(const std::u32string& literal) {
  std::map<std::uint32_t, std::vector<Probe>> blocks;
  // These three widen the first block's scanner to the letters, the digits and the backslash.
  for (const char32_t character : literal + U"0Au") {
    for (const std::uint32_t variant : text::case_variants(character)) {
      const std::uint32_t unit = variant > 0xFFFF ? 0xD800 + ((variant - 0x10000) >> 10U) : variant;
      const std::string lower = formatted("\\u{:04x}", unit);
      const std::string upper = ascii_upper(lower);
      std::vector<Probe>& probes = blocks[unit >> 8U];
      if (probes.empty()) {
        for (const std::size_t at : {0U, 2U, 3U, 4U}) probes.push_back(Probe::exact(at, lower[at]));
      }
      for (Probe& probe : probes) {
        probe.widen(lower[probe.offset]);
        probe.widen(upper[probe.offset]);
      }
    }
  }
  std::vector<ProbeScanner> scanners;
  scanners.reserve(blocks.size());
  for (const auto& [block, probes] : blocks)
    scanners.emplace_back(probes, ProbeScanner::Lead::Rare);
  return scanners;
}

/// The letter after the backslash, for the characters that JSON can escape in two bytes.
std::optional<char> short_escape_of(char32_t character) {
  const std::size_t index = std::u32string_view(U"\"\\/\b\f\n\r\t").find(character);
  if (index == std::u32string_view::npos) return std::nullopt;
  return std::string_view("\"\\/bfnrt")[index];
}

/// A probe for a character that is always one byte, unless it is written as a `\u` escape.
std::optional<Probe> one_byte_probe(char32_t character, std::size_t offset) {
  const std::u32string variants = text::case_variants(character);
  if (variants.back() >= 0x80 || short_escape_of(character)) return std::nullopt;
  Probe probe = Probe::exact(offset, static_cast<char>(variants.front()));
  probe.widen(static_cast<char>(variants.back()));
  return probe;
}

/// Whether `byte` can stand where a stencil has `wanted`.
bool fills(char wanted, char byte) {
  if (wanted == text::any_digit) return byte >= '0' && byte <= '9';
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c; };
  return lower(wanted) == lower(byte);
}

ProbeScanner scanner_for_stencil(std::string_view stencil) {
  std::vector<Probe> probes;
  for (std::size_t at = 0; at < stencil.size(); ++at) {
    if (stencil[at] != text::any_digit) probes.push_back(*one_byte_probe(stencil[at], at));
  }
  probes = text::rarest(std::move(probes));
  // Digits are common, so they only take the places that are left.
  for (auto at = stencil.size(); at-- > 0 && probes.size() < ProbeScanner::width;) {
    if (stencil[at] == text::any_digit)
      probes.push_back({.offset = at, .value = 0x3F, .ignored = 0x0F});
  }
  return {probes, ProbeScanner::Lead::Common};
}

std::vector<ProbeScanner> short_escape_scanners(const std::u32string& literal) {
  std::vector<ProbeScanner> scanners;
  for (std::size_t at = 0; at < literal.size(); ++at) {
    const std::optional<char> letter = short_escape_of(literal[at]);
    if (!letter) continue;
    const std::optional<Probe> before = at > 0 ? one_byte_probe(literal[at - 1], 0) : std::nullopt;
    const std::size_t backslash = before ? 1 : 0;
    std::vector probes{Probe::exact(backslash, '\\'), Probe::exact(backslash + 1, *letter)};
    if (before) probes.push_back(*before);
    for (std::size_t next = at + 1; next < literal.size() && probes.size() < ProbeScanner::width;
         ++next) {
      const std::optional<Probe> after = one_byte_probe(literal[next], probes.size());
      if (!after) break;
      probes.push_back(*after);
    }
    scanners.emplace_back(probes, ProbeScanner::Lead::Rare);
    if (!before) continue;
    // Escaped more than once, it has another backslash in front.
    probes[2] = Probe::exact(0, '\\');
    scanners.emplace_back(probes, ProbeScanner::Lead::Rare);
  }
  return scanners;
}

/// The first place in [from, to) that passes both `scanner` and `confirm`, or `to`.
template <typename Confirm>
std::size_t find_confirmed(const ProbeScanner& scanner, Bytes stored, std::size_t from,
                           std::size_t to, Confirm confirm) {
  std::size_t at = scanner.find(stored, from, to);
  while (at < to && !confirm(stored.substr(at))) at = scanner.find(stored, at + 1, to);
  return at;
}

}  // namespace

bool fits_stencil(char byte) {
  return byte == text::any_digit || one_byte_probe(static_cast<unsigned char>(byte), 0);
}

StoredTextSearch::StoredTextSearch(std::string_view literal) {
  std::string characters(whole_characters(tail_of(literal)));
  if (characters.contains(text::any_digit)) {
    stencil_ = characters;
    stencil_scanner_ = scanner_for_stencil(stencil_);
    std::erase(characters, text::any_digit);
    characters += "0123456789";
  } else {
    plain_.emplace(characters);
  }
  folded_ = text::fold(characters);
  unicode_escapes_ = unicode_escape_scanners(folded_);
  short_escapes_ = short_escape_scanners(folded_);
}

std::size_t StoredTextSearch::find_plain(Bytes stored, std::size_t from, std::size_t to) const {
  if (plain_) {
    const auto match = plain_->find(stored.substr(0, to + plain_->longest_match()), from);
    return match ? std::min(match->begin, to) : to;
  }
  return find_confirmed(*stencil_scanner_, stored, from, to, [this](Bytes rest) {
    return std::ranges::equal(stencil_, rest.substr(0, stencil_.size()), fills);
  });
}

std::size_t StoredTextSearch::find_escaped(Bytes stored, std::size_t from, std::size_t to) const {
  // A scanner can stop one byte before its backslash.
  const std::size_t backslash = stored.substr(0, to + 1).find('\\', from);
  if (backslash == Bytes::npos) return to;
  if (backslash > from) from = backslash - 1;

  const auto is_of_literal = [this, stored](Bytes escape) {
    const Bytes before = stored.substr(0, stored.size() - escape.size());
    escape.remove_prefix(1);
    const std::optional<char32_t> character =
        escape.starts_with('u') ? json::take_escape(escape) : std::nullopt;
    return character &&
           (may_spell_an_escape(*character, before) || folded_.contains(text::fold(*character)));
  };
  for (const ProbeScanner& scanner : short_escapes_) to = scanner.find(stored, from, to);
  for (const ProbeScanner& scanner : unicode_escapes_) {
    to = find_confirmed(scanner, stored, from, to, is_of_literal);
  }
  return to;
}

std::size_t StoredTextSearch::find(Bytes stored) const {
  return text::find_by_blocks(0, stored.size(), [&](std::size_t from, std::size_t to) {
    return find_escaped(stored, from, find_plain(stored, from, to));
  });
}

}  // namespace sluice::filter

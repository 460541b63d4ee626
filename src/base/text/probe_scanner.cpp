#include "base/text/probe_scanner.h"

#include <bit>
#include <string_view>
#include <utility>

// Highway compiles this file once for each instruction set. Leave out those that would only repeat
// the code of a neighbour. Every file that uses its dispatch has to leave out the same ones.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/text/probe_scanner.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::text::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Probes = std::array<Probe, ProbeScanner::width>;
using Lanes = hn::ScalableTag<std::uint8_t>;

HWY_INLINE hn::Mask<Lanes> passes(const Probe& probe, const std::uint8_t* at) {
  const Lanes lanes;
  const auto bytes = hn::LoadU(lanes, at + probe.offset);
  return hn::Eq(hn::Or(bytes, hn::Set(lanes, probe.ignored)), hn::Set(lanes, probe.value));
}

HWY_INLINE hn::Mask<Lanes> passes(const std::pair<Probe, Probe>& probes, const std::uint8_t* at) {
  return hn::And(passes(probes.first, at), passes(probes.second, at));
}

HWY_INLINE hn::Mask<Lanes> passes(const Probes& probes, const std::uint8_t* at) {
  return hn::And(hn::And(passes(probes[0], at), passes(probes[1], at)),
                 hn::And(passes(probes[2], at), passes(probes[3], at)));
}

/// Whether any place in four vectors passes.
template <typename Test>
HWY_INLINE bool any_of_four(const Test& test, const std::uint8_t* at) {
  const std::size_t step = hn::Lanes(Lanes());
  const auto first = hn::Or(passes(test, at), passes(test, at + step));
  const auto second = hn::Or(passes(test, at + (2 * step)), passes(test, at + (3 * step)));
  return !hn::AllFalse(Lanes(), hn::Or(first, second));
}

/// Moves `from` over the stretches of four vectors in which no place passes. Loads set the pace,
/// so `gate`, a part of `probes`, is tried first.
template <typename Gate>
HWY_INLINE std::size_t skip(const Gate& gate, const Probes& probes, const std::uint8_t* bytes,
                            std::size_t from, std::size_t to) {
  const std::size_t stretch = 4 * hn::Lanes(Lanes());
  for (; from + stretch <= to; from += stretch) {
    if (HWY_UNLIKELY(any_of_four(gate, bytes + from)) && any_of_four(probes, bytes + from)) break;
  }
  return from;
}

/// Every probe is inside the text for every place before `to`.
std::size_t find_passing(const Probes& shared_probes, ProbeScanner::Lead lead, const char* text,
                         std::size_t from, std::size_t to) {
  const Probes probes = shared_probes;
  const std::size_t step = hn::Lanes(Lanes());
  if (to < step) {
    const auto pass = [&](const Probe& probe) { return probe.takes(text[from + probe.offset]); };
    while (from < to && !(pass(probes[0]) && std::ranges::all_of(probes, pass))) ++from;
    return from;
  }

  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text);
  from = lead == ProbeScanner::Lead::Rare
             ? skip(probes[0], probes, bytes, from, to)
             : skip(std::pair(probes[0], probes[1]), probes, bytes, from, to);
  for (; from < to; from += step) {
    // The last vector overlaps the one before, rather than run off the end.
    const std::size_t start = std::min(from, to - step);
    const auto found = hn::AndNot(hn::FirstN(Lanes(), from - start), passes(probes, bytes + start));
    if (!hn::AllFalse(Lanes(), found)) return start + hn::FindKnownFirstTrue(Lanes(), found);
  }
  return to;
}

}  // namespace
}  // namespace sluice::text::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::text {
namespace {

HWY_EXPORT(find_passing);

/// A rough count of the bytes that `probe` takes in a thousand bytes of JSON or prose.
unsigned frequency(const Probe& probe) {
  if (probe.value >= 0xC0 || probe.value == 0) return 100;  // Shared by a whole script; padding.
  if (probe.value >= 0x80) return 10U << static_cast<unsigned>(std::popcount(probe.ignored));
  constexpr std::string_view commonest = "\" e0ta:,oirsn1dc2lump3456789h.fgb-y{}_wvk/";
  const std::size_t rank =
      std::min(commonest.find(static_cast<char>(probe.value)), commonest.size());
  return static_cast<unsigned>(2 + (2 * (commonest.size() - rank)));
}

}  // namespace

std::vector<Probe> rarest(std::vector<Probe> probes) {
  std::vector<Probe> chosen;
  // Neighbours and repeats tend to pass together, so they tell less.
  const auto weight = [&chosen](const Probe& probe) {
    unsigned total = frequency(probe);
    for (const Probe& other : chosen) {
      if (other.value == probe.value) total *= 2;
      if (other.offset + 1 == probe.offset || probe.offset + 1 == other.offset) total += total / 2;
    }
    return total;
  };
  // Ties go to the later byte, because names and identifiers differ most at their ends.
  std::ranges::reverse(probes);
  while (chosen.size() < ProbeScanner::width && !probes.empty()) {
    const auto best = std::ranges::min_element(probes, {}, weight);
    chosen.push_back(*best);
    probes.erase(best);
  }
  return chosen;
}

ProbeScanner::ProbeScanner(std::span<const Probe> probes, Lead lead) : lead_(lead) {
  probes_.fill(probes.front());
  std::ranges::copy(probes, probes_.begin());
  last_offset_ = std::ranges::max(probes_, {}, &Probe::offset).offset;
}

std::size_t ProbeScanner::find(Bytes text, std::size_t from, std::size_t to) const {
  if (text.size() <= last_offset_) return to;
  const std::size_t stop = std::min(to, text.size() - last_offset_);
  if (from >= stop) return to;
  const std::size_t found =
      HWY_DYNAMIC_DISPATCH(find_passing)(probes_, lead_, text.data(), from, stop);
  return found < stop ? found : to;
}

}  // namespace sluice::text
#endif

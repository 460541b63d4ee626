#include "policy/mask.h"

#include <algorithm>
#include <optional>

#include "base/strings.h"
#include "filter/test.h"
#include "text/fold.h"

namespace sluice::policy {
namespace {

using Subject = filter::Test::Subject;

Result<Mask::Part> compile_part(const MaskSpec::Part& spec) {
  Mask::Part part{.whole = spec.whole};
  for (const std::string& text : spec.paths) {
    auto path = FieldPath::compile(text);
    if (!path) return fail(path.error().within(text));
    part.paths.push_back(*std::move(path));
  }
  return part;
}

/// What `test` reads of what `mask` covers, in the mask's own words.
std::optional<std::string> reached(const Mask& mask, const filter::Test& test) {
  if (test.subject == Subject::Header) {
    const auto header = std::ranges::find_if(
        mask.headers, [&](const std::string& name) { return text::equal_folded(name, test.name); });
    return header != mask.headers.end() ? std::optional("the header " + *header) : std::nullopt;
  }
  const bool on_key = test.subject == Subject::Key;
  const Mask::Part& part = on_key ? mask.key : mask.value;
  if (!part.any() || (!test.path && !on_key)) return std::nullopt;
  if (part.whole || !test.path) return on_key ? "the key" : "the value";

  const filter::Operator op = test.comparison.op();
  const bool reads_selected = op != filter::Operator::Exists && op != filter::Operator::Missing;
  for (const FieldPath& path : part.paths) {
    if (path.is_reached_by(*test.path, reads_selected))
      return path.text() + (on_key ? " of the key" : "");
  }
  return std::nullopt;
}

}  // namespace

Result<MaskPtr> Mask::compile(const MaskSpec& spec) {
  Mask mask{.name = spec.name,
            .topics = spec.topics,
            .clusters = spec.clusters,
            .headers = spec.headers,
            .spec = spec};
  mask.key = SLUICE_TRY(compile_part(spec.key));
  mask.value = SLUICE_TRY(compile_part(spec.value));
  mask.treatment = SLUICE_TRY(Treatment::parse(spec.with, spec.hash_key));
  if (mask.name.empty() || mask.topics.empty())
    return fail(Fault::Invalid, "a mask needs a name and topics");
  if (!mask.key.any() && !mask.value.any() && mask.headers.empty()) {
    return fail(Fault::Invalid, "a mask needs a key, a value or headers to hide");
  }
  mask.counts = std::vector<std::atomic<std::uint64_t>>(
      mask.key.paths.size() + mask.value.paths.size() + mask.headers.size());
  return std::make_shared<const Mask>(std::move(mask));
}

std::vector<Mask::Hits> Mask::hits() const {
  std::vector<Hits> all;
  std::size_t place = 0;
  const auto add = [&](std::string_view part, const std::string& path) {
    const std::uint64_t count = counts[place++].load(std::memory_order_relaxed);
    const auto same = [&](const Hits& each) { return each.part == part && each.path == path; };
    if (std::ranges::none_of(all, same)) all.push_back({part, path, count});
  };
  for (const FieldPath& path : key.paths) add("key", path.text());
  for (const FieldPath& path : value.paths) add("value", path.text());
  for (const std::string& header : headers) add("header", header);
  return all;
}

bool Mask::applies_to(const std::string& cluster, const std::string& topic) const {
  const auto fits = [](const std::vector<std::string>& globs, const std::string& given) {
    return std::ranges::any_of(globs, [&](const auto& glob) { return glob_matches(glob, given); });
  };
  return fits(topics, topic) && (clusters.empty() || fits(clusters, cluster));
}

bool Mask::covers_header(Bytes header) const {
  return std::ranges::any_of(headers,
                             [&](const auto& each) { return text::equal_folded(each, header); });
}

void keep_unchanged(std::span<const MaskPtr> old, std::span<MaskPtr> fresh) {
  for (MaskPtr& mask : fresh) {
    const auto same = std::ranges::find(old, mask->spec, &Mask::spec);
    if (same != old.end()) mask = *same;
  }
}

void Masking::count(const HitCounts& hits) const {
  std::size_t bit = 0;
  for (const MaskPtr& mask : masks) {
    for (std::atomic<std::uint64_t>& count : mask->counts) {
      if (bit == HitCounts::size) return;
      if (const auto more = hits.records[bit++]) count.fetch_add(more, std::memory_order_relaxed);
    }
  }
}

Result<> Masking::check(const filter::Filter& filter, bool seeks_key) const {
  for (const MaskPtr& mask : masks) {
    std::optional<std::string> what;
    if (seeks_key && mask->key.any()) what = "the key";
    for (const filter::Test& test : filter.tests()) {
      if (!what) what = reached(*mask, test);
    }
    if (!what) continue;
    return fail(Fault::Denied,
                "the filter reads {}, which the mask \"{}\" hides: filter on a field that you can "
                "see, or search the text, which runs on what you see",
                *what, mask->name);
  }
  return {};
}

}  // namespace sluice::policy

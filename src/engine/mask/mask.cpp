#include "engine/mask/mask.h"

#include <algorithm>
#include <optional>

#include "base/core/strings.h"
#include "base/text/fold.h"
#include "engine/filter/predicate.h"
#include "engine/mask/filter_reach.h"
#include "engine/mask/spelling.h"
#include "formats/serde/registry_serde.h"

namespace sluice::mask {
namespace {

using Subject = filter::Predicate::Subject;

Result<std::vector<FieldPath>> compile_paths(const std::vector<std::string>& texts,
                                             FieldPath::Spelling spelling) {
  std::vector<FieldPath> paths;
  for (const std::string& text : texts) {
    auto path = FieldPath::compile(text, spelling);
    if (!path) return fail(path.error().within(text));
    paths.push_back(*std::move(path));
  }
  return paths;
}

Result<Mask::Part> compile_part(const MaskSpec::Part& spec) {
  Mask::Part part{.whole = spec.whole};
  part.paths = SLUICE_TRY(compile_paths(spec.paths, FieldPath::Spelling::Any));
  part.except = SLUICE_TRY(compile_paths(spec.except, FieldPath::Spelling::Exact));
  return part;
}

/// The mask's own name for `header`, if it lists that.
const std::string* listed_header(const Mask& mask, Bytes header) {
  const auto found = std::ranges::find(mask.headers, fold_name(header),
                                       [](const std::string& name) { return fold_name(name); });
  return found != mask.headers.end() ? &*found : nullptr;
}

/// The hidden thing that `predicate` reads, in the words of `mask`. Nothing if it reads none.
std::optional<std::string> reached(const Mask& mask, const filter::Predicate& predicate) {
  if (predicate.subject == Subject::Header) {
    if (const std::string* const name = listed_header(mask, predicate.name))
      return "the header " + *name;
    if (mask.leaves_out_header(predicate.name))
      return "a header other than " + join(mask.spec.headers_except, ", ");
    return std::nullopt;
  }
  const bool on_key = predicate.subject == Subject::Key;
  const Mask::Part& part = on_key ? mask.key : mask.value;
  if (part.whole && (on_key || predicate.path)) return on_key ? "the key" : "the value";
  if (!predicate.path) return std::nullopt;

  const char* const side = on_key ? " of the key" : "";
  for (const FieldPath& path : part.paths) {
    if (names_field(*predicate.path, path)) return path.text() + side;
  }
  if (part.except.empty() || !names_other_field(*predicate.path, part.except)) return std::nullopt;
  const MaskSpec::Part& written = on_key ? mask.spec.key : mask.spec.value;
  return formatted("a field{} other than {}", side, join(written.except, ", "));
}

/// The member of the request to blame for reading `hidden`: the first condition that reads it, or
/// else `otherwise`.
std::string_view member_reading(const Mask& mask, const filter::CompiledFilter& filter,
                                const std::string& hidden, std::string_view otherwise) {
  // Predicates are sorted by cost, and only conditions have a number.
  const filter::Predicate* first = nullptr;
  for (const filter::Predicate& each : filter.tests()) {
    if (!each.number || reached(mask, each) != hidden) continue;
    if (first == nullptr || each.number < first->number) first = &each;
  }
  return first != nullptr ? first->member : otherwise;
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
  if (!mask.key.any() && !mask.value.any() && mask.header_rule_count() == 0) {
    return fail(Fault::Invalid, "a mask needs a key, a value or headers to hide");
  }
  mask.counts = std::vector<std::atomic<std::uint64_t>>(
      mask.key.rule_count() + mask.value.rule_count() + mask.header_rule_count());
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
  for (const auto& [side, part] : {std::pair("key", &key), std::pair("value", &value)}) {
    for (const FieldPath& path : part->paths) add(side, path.text());
    if (!part->except.empty()) add(side, "except");
  }
  for (const std::string& header : headers) add("header", header);
  if (!spec.headers_except.empty()) add("header", "except");
  return all;
}

bool Mask::applies_to(const std::string& cluster, const std::string& topic) const {
  const auto fits = [](const std::vector<std::string>& globs, const std::string& given) {
    return std::ranges::any_of(globs, [&](const auto& glob) { return glob_matches(glob, given); });
  };
  return fits(topics, topic) && (clusters.empty() || fits(clusters, cluster));
}

bool Mask::covers_header(Bytes header) const {
  return listed_header(*this, header) != nullptr || leaves_out_header(header);
}

bool Mask::leaves_out_header(Bytes header) const {
  const auto is_it = [&](const std::string& each) { return text::equal_folded(each, header); };
  return !spec.headers_except.empty() && std::ranges::none_of(spec.headers_except, is_it) &&
         header != serde::marker_header_name(serde::Side::Key) &&
         header != serde::marker_header_name(serde::Side::Value);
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

Result<> Masking::check(const filter::CompiledFilter& filter, bool seeks_key) const {
  for (const MaskPtr& mask : masks) {
    std::optional<std::string> what;
    const bool seeks_hidden_key = seeks_key && mask->key.any();
    if (seeks_hidden_key) what = "the key";
    for (const filter::Predicate& predicate : filter.tests()) {
      if (!what) what = reached(*mask, predicate);
    }
    if (!what) continue;
    const Error refusal{
        Fault::Denied,
        formatted("the filter reads {}, which the mask \"{}\" hides: filter on a field that you "
                  "can see, or search the text, which runs on what you see",
                  *what, mask->name)};
    const char* const otherwise = seeks_hidden_key ? "key" : "filter";
    return fail(refusal.with(ErrorField::Member, member_reading(*mask, filter, *what, otherwise)));
  }
  return {};
}

Result<> Masking::check(const filter::Target& target) const {
  using Part = filter::Target::Part;
  if (target.part != Part::Value && target.part != Part::Key && target.part != Part::Header)
    return {};
  const filter::Predicate reading{.subject = target.part == Part::Value ? Subject::Value
                                             : target.part == Part::Key ? Subject::Key
                                                                        : Subject::Header,
                                  .name = target.header,
                                  .path = target.path};
  for (const MaskPtr& mask : masks) {
    std::optional<std::string> what = reached(*mask, reading);
    if (!target.path && target.part == Part::Key && mask->key.any()) what = "the key";
    if (!target.path && target.part == Part::Value && mask->value.any()) what = "the value";
    if (!what) continue;
    return fail(
        Fault::Denied,
        "the summary reads {}, which the mask \"{}\" hides: choose a field that you can see", *what,
        mask->name);
  }
  return {};
}

}  // namespace sluice::mask

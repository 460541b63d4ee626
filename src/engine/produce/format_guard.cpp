#include "engine/produce/format_guard.h"

#include <algorithm>
#include <ranges>

#include "base/core/strings.h"
#include "formats/schema/document.h"
#include "formats/serde/registry_serde.h"

namespace sluice::produce {
namespace {

using serde::Side;

/// How many versions or subjects are fetched to find a schema id.
constexpr std::size_t most_look_ups = 100;
constexpr std::size_t most_candidates = 5;

std::optional<std::int32_t> prefixed_id(Bytes bytes) {
  if (bytes.size() <= sizeof(std::int32_t) || bytes.front() != 0) return std::nullopt;
  return load_big_endian<std::int32_t>(&bytes[1]);
}

/// Whether `TopicRecordNameStrategy` made the name: the topic, a hyphen and a record's full name.
bool is_topic_record_subject(std::string_view subject, std::string_view topic) {
  if (!subject.starts_with(topic) || !subject.substr(topic.size()).starts_with('-')) return false;
  const std::string_view name = subject.substr(topic.size() + 1);
  return name.contains('.') && !name.contains('-');
}

}  // namespace

bool has_marker_header(std::span<const wire::RawHeader> headers, Side side) {
  return std::ranges::contains(headers, serde::marker_header_name(side), &wire::RawHeader::name);
}

Result<> FormatGuard::check(Encoder& encoder, Bytes bytes, bool from_text,
                            std::span<const wire::RawHeader> headers) {
  const Side side = encoder.side();
  Expectation& expected = expectation_of(encoder);
  if (expected.holds == Holds::Anything) return {};
  const std::string fault = fault_in(expected, side, bytes, has_marker_header(headers, side));
  if (fault.empty()) return {};
  return fail(Fault::Invalid, "{}: {}; {}", side_name(side), fault,
              advice(expected.holds, side, from_text));
}

FormatGuard::Expectation& FormatGuard::expectation_of(Encoder& encoder) {
  const Side side = encoder.side();
  std::optional<Expectation>& known = side == Side::Key ? keys_ : values_;
  if (known) return *known;
  Expectation& expected = known.emplace();
  const auto own = encoder.topic_serde();
  if (own && !(*own)->traits().verbatim) {
    expected.serde = *own;
    expected.holds = (*own)->name() == serde::registry_name ? Holds::Subject : Holds::Serde;
  } else if (!own && own.error().fault != Fault::Unavailable && has_subject(side)) {
    // Sluice cannot write with that subject, as when it has rules, but it still names the format.
    expected.holds = Holds::Framed;
  } else {
    expected.holds = infer_from_records(side);
  }
  return expected;
}

bool FormatGuard::has_subject(Side side) const {
  if (!sources_.registry) return false;
  const auto versions = sources_.registry->versions(formatted("{}-{}", topic_, side_name(side)));
  return versions && !versions->empty();
}

FormatGuard::Holds FormatGuard::infer_from_records(Side side) {
  const FormatCensus& census = census_of(side);
  if (census.all == 0) {
    const auto is_own = [this](const auto& each) { return is_topic_record_subject(each, topic_); };
    const bool framed = side == Side::Value && std::ranges::any_of(visible_subjects(), is_own);
    return framed ? Holds::Framed : Holds::Anything;
  }
  // A few strays, such as an earlier mistake, do not change what a topic is for.
  const auto is_most = [&](std::size_t count) { return count * 4 >= census.all * 3; };
  if (is_most(census.framed)) return Holds::Framed;
  return is_most(census.json) ? Holds::Json : Holds::Anything;
}

std::string FormatGuard::fault_in(Expectation& expected, Side side, Bytes bytes, bool marked) {
  const std::string_view name = side_name(side);
  if (expected.holds == Holds::Json) {
    has_validated_ = true;
    const auto root = schema::parse_document(bytes, parser_);
    if (root || root.error().fault != Fault::Invalid) return {};
    return formatted("the recent {}s of topic {} are JSON, and this is {}", name, topic_,
                     serde::looks_registry_framed(bytes) ? "in the Schema Registry's framing"
                                                         : root.error().message);
  }
  if (expected.holds == Holds::Serde) {
    const auto decoded = expected.serde->decode({.bytes = bytes, .side = side}, expected.scratch);
    if (!decoded || decoded->text) return {};
    return formatted("the {}s of topic {} have the serde {}, which cannot read this one", name,
                     topic_, expected.serde->name());
  }
  if (marked) return {};
  const auto id = prefixed_id(bytes);
  if (!id) {
    return formatted(
        "the {}s of topic {} are written with the Schema Registry, and this one has no "
        "schema id",
        name, topic_);
  }
  if (expected.holds == Holds::Framed) return {};
  const auto [entry, is_new] = expected.ids.try_emplace(*id);
  if (is_new) entry->second = is_topics_schema(expected, side, bytes);
  if (entry->second) return {};
  return formatted("its schema, id {}, is no version of subject {}-{}", *id, topic_, name);
}

bool FormatGuard::is_topics_schema(Expectation& expected, Side side, Bytes bytes) {
  const auto decoded = expected.serde->decode({.bytes = bytes, .side = side}, expected.scratch);
  if (!decoded || decoded->text || !sources_.registry) return true;
  const auto id = prefixed_id(bytes);
  const std::string subject = formatted("{}-{}", topic_, side_name(side));
  const auto versions = sources_.registry->versions(subject);
  if (!versions || versions->empty() || versions->size() > most_look_ups) return true;
  for (const std::int32_t version : *versions | std::views::reverse) {
    const auto schema = sources_.registry->by_subject(subject, version);
    if (!schema || (*schema && (*schema)->id == id)) return true;
  }
  // A topic may hold several kinds of record.
  return census_of(side).ids.contains(id.value_or(0));
}

const FormatCensus& FormatGuard::census_of(Side side) {
  if (!recent_) recent_ = sources_.recent();
  return side == Side::Key ? recent_->keys : recent_->values;
}

std::vector<std::string> FormatGuard::visible_subjects() const {
  if (!sources_.registry) return {};
  auto subjects = sources_.registry->subjects().value_or(std::vector<std::string>());
  std::erase_if(subjects, std::not_fn(sources_.visible));
  return subjects;
}

std::vector<std::string> FormatGuard::candidates(Side side) {
  const std::set<std::int32_t>& ids = census_of(side).ids;
  std::string texts;
  for (const std::int32_t id : ids) {
    if (const auto schema = sources_.registry->by_id(id, ""); schema && *schema)
      texts += (*schema)->text;
  }
  // Subjects that are named after a record of these schemas come first, and then those whose
  // names start like the topic's.
  const auto names_record = [&](const std::string& subject) {
    return !subject.contains('-') && texts.contains(subject.substr(subject.rfind('.') + 1));
  };
  const auto likeness = [&](const std::string& subject) {
    return std::pair(names_record(subject),
                     std::ranges::mismatch(subject, topic_).in1 - subject.begin());
  };
  std::vector<std::string> subjects = visible_subjects();
  std::ranges::stable_sort(subjects, std::greater(), likeness);

  std::vector<std::string> found;
  bool asks = !ids.empty();
  for (const std::string& subject : subjects | std::views::take(most_look_ups)) {
    bool fits = is_topic_record_subject(subject, topic_);
    if (!fits && asks) {
      const auto latest = sources_.registry->by_subject(subject, std::nullopt);
      asks = latest.has_value();
      fits =
          names_record(subject) || (latest && *latest && ids.contains((*latest)->id.value_or(0)));
    }
    if (fits) found.push_back(subject);
    if (found.size() == most_candidates) break;
  }
  return found;
}

std::string FormatGuard::advice(Holds holds, Side side, bool from_text) {
  const std::string_view name = side_name(side);
  const bool by_flag = wording_ == Wording::Flags;
  std::string force = formatted("{} sends it as it is", force_option.in(wording_));
  if (holds != Holds::Framed || !from_text) return force;
  const std::string option =
      by_flag ? formatted("--{}-subject", name) : formatted("{}Subject", name);
  if (!sources_.registry)
    return formatted("with a registry, {} names its schema, and {}", option, force);
  const std::vector<std::string> subjects = candidates(side);
  if (subjects.empty()) return formatted("{} names its schema, and {}", option, force);
  return formatted("its subject may be {}; {} names one, and {}", join(subjects, " or "), option,
                   force);
}

}  // namespace sluice::produce

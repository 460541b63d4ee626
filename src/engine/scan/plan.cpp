#include "engine/scan/plan.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/core/strings.h"
#include "engine/scan/decoding.h"
#include "kafka/client/topic_names.h"

namespace sluice::scan {
namespace {

using client::Isolation;
using client::PartitionId;
using client::TopicPartition;
using Offsets = std::vector<Offset>;

std::vector<TopicPartition> partitions_of(const ReadPlan& plan) {
  std::vector<TopicPartition> partitions;
  partitions.reserve(plan.parts.size());
  for (const PlannedPartition& part : plan.parts) partitions.push_back(part.partition);
  return partitions;
}

/// For each partition, an offset with nothing stamped at or after `time` before it, or -1 when
/// there is no such record at all.
Result<Offsets> offsets_at(Timestamp time, const std::vector<TopicPartition>& partitions,
                           const Offsets& earliest, client::Source& source) {
  if (time <= 0) return earliest;
  auto found = SLUICE_TRY(source.offsets(partitions, time, Isolation::Uncommitted));

  // Kafka looks in one segment only, and says "none" when the records that made it choose that
  // segment have been deleted. So a partition that has lost its start has to prove it.
  std::vector<std::size_t> places;
  std::vector<TopicPartition> doubted;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i] >= 0 || earliest[i] == 0) continue;
    places.push_back(i);
    doubted.push_back(partitions[i]);
  }
  if (doubted.empty()) return found;
  auto newest = source.offsets(doubted, client::newest_stamp, Isolation::Uncommitted);
  if (!newest && newest.error().fault != Fault::Unsupported) return newest;
  // Asking again tells a record that has only just arrived from one that was overlooked.
  const auto again = SLUICE_TRY(source.offsets(doubted, time, Isolation::Uncommitted));
  for (std::size_t i = 0; i < places.size(); ++i) {
    const bool overlooked = again[i] < 0 && (!newest || (*newest)[i] >= time);
    found[places[i]] = overlooked ? earliest[places[i]] : again[i];
  }
  return found;
}

/// Refuses a position, named by `whose`, that is past the end of its partition.
Result<> check_reached(const PlannedPartition& part, Offset position, std::string_view whose) {
  if (position <= part.written) return {};
  return fail(
      Fault::Invalid,
      "{} partition {} ends at offset {}, before {} ({}): its log was truncated or replaced",
      part.partition.topic, part.partition.partition, part.written, whose, position);
}

/// Moves the starts to a group's positions. One that retention has passed is kept, so that the
/// fetch reports the loss.
Result<> apply_commits(ReadPlan& plan, const std::string& group, const Offsets& committed,
                       bool only_forward) {
  for (std::size_t i = 0; i < committed.size(); ++i) {
    PlannedPartition& part = plan.parts[i];
    if (committed[i] < 0) continue;
    SLUICE_TRY(check_reached(part, committed[i], "the position of group " + group));
    part.range.from = only_forward ? std::max(part.range.from, committed[i]) : committed[i];
  }
  return {};
}

/// Looks up the parts' end offsets. Unless the read follows, their ranges end there.
Result<> find_ends(ReadPlan& plan, client::Source& source) {
  const auto partitions = partitions_of(plan);
  // The high watermark comes first, so that records written in between do not look held back.
  const auto written =
      SLUICE_TRY(source.offsets(partitions, client::latest_time, Isolation::Uncommitted));
  auto ends = written;
  if (plan.settings.isolation == Isolation::Committed) {
    ends = SLUICE_TRY(source.offsets(partitions, client::latest_time, Isolation::Committed));
  }
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    PlannedPartition& part = plan.parts[i];
    part.end = ends[i];
    part.written = written[i];
    if (plan.settings.follow) continue;
    const Offset held = std::min(part.written, part.range.to) - part.end;
    if (held > 0) plan.held_back[part.partition] = held;
    part.range.to = std::min(part.range.to, part.end);
  }
  return {};
}

/// Looks up the parts' end offsets, and starts each range where the search says.
Result<> find_bounds(ReadPlan& plan, const ReadRequest& request, client::Source& source) {
  const auto partitions = partitions_of(plan);
  const auto& time = request.search.from;
  const auto& watched = request.search.from_group;
  const bool by_default = !request.search.has_start();

  // Positions come before the ends, which a busy group would otherwise seem to have passed.
  Offsets watched_commits;
  Offsets own_commits;
  if (watched) {
    watched_commits = SLUICE_TRY(source.committed(*watched, partitions));
    if (std::ranges::all_of(watched_commits, [](Offset position) { return position < 0; })) {
      return fail(Fault::NotFound, "group {} has committed nothing here", *watched);
    }
  }
  if (request.group) own_commits = SLUICE_TRY(source.committed(*request.group, partitions));
  SLUICE_TRY(find_ends(plan, source));

  auto starts =
      SLUICE_TRY(source.offsets(partitions, client::earliest_time, Isolation::Uncommitted));
  if (time) starts = SLUICE_TRY(offsets_at(*time, partitions, starts, source));
  // What is new to a group that has run before was added since, and is read whole.
  const bool resumed =
      std::ranges::any_of(own_commits, [](Offset position) { return position >= 0; });
  const bool from_end = by_default && plan.settings.follow && !resumed;
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    PlannedPartition& part = plan.parts[i];
    // A start that is not written yet is left to the scan settings, so that a range is always
    // fetchable.
    part.range.from = from_end || starts[i] < 0
                          ? part.end
                          : std::max(starts[i], std::min(plan.settings.first_offset, part.end));
  }
  if (watched) SLUICE_TRY(apply_commits(plan, *watched, watched_commits, false));
  if (request.group) SLUICE_TRY(apply_commits(plan, *request.group, own_commits, !by_default));
  return {};
}

Result<PlannedTopic*> add_topic(ReadPlan& plan, const ReadRequest& request,
                                const client::Topic& topic) {
  PlannedTopic planned{.metadata = topic, .decoding = SLUICE_TRY(request.decoding(topic.name))};
  if (request.search.key_partition && !planned.decoding.masking) {
    // Only as text has a key one stored form, and so one partition.
    planned.decoding.serdes.key = serde::SerdePicker(planned.decoding.serdes).plain().key;
  }
  planned.tested = serde::SerdePicker(planned.decoding.serdes);
  if (planned.decoding.shown) planned.shown = serde::SerdePicker(*planned.decoding.shown);
  if (const auto& masking = planned.decoding.masking) {
    SLUICE_TRY(check_masks(*masking, request.search, request.filter));
  }
  if (request.search.key) {
    const serde::Serde& serde = *planned.decoding.serdes.key;
    auto key = WantedKey::make(*request.search.key, serde);
    if (!key) return fail(key.error().within("the key to look for"));
    if (request.search.key_partition && !key->bytes()) {
      return fail(
          Fault::Invalid,
          "a {} key can be stored in several forms, each with its own partition: read them all",
          serde.name());
    }
    planned.key = *std::move(key);
  }
  return &plan.topics.emplace_back(std::move(planned));
}

bool wanted(const ReadRequest& request, const PlannedTopic& planned, PartitionId id) {
  if (request.search.key_partition)
    return id == client::java_partition(*planned.key->bytes(), planned.metadata.partitions);
  return request.search.partitions.empty() || std::ranges::contains(request.search.partitions, id);
}

void add_parts(ReadPlan& plan, const ReadRequest& request, const PlannedTopic& planned,
               PartitionId first) {
  for (PartitionId id = first; id < planned.metadata.partitions; ++id) {
    if (!wanted(request, planned, id)) continue;
    plan.parts.push_back({&planned, {planned.metadata.name, id}, {0, wanted_end(request.search)}});
    if (request.picks.contains(id)) plan.parts.back().picks = request.picks.at(id);
  }
}

ScanSettings settings_of(const query::Search& search) {
  ScanSettings settings{.newest = search.goes_backwards() || search.tails(),
                        .follow = search.follow && !search.tails(),
                        .isolation = search.isolation.value_or(client::Isolation::Committed),
                        .first_offset = search.offset.value_or(0),
                        .window = search.recent};
  if (search.from) settings.times.first = *search.from;
  if (search.to) settings.times.last = *search.to;
  return settings;
}

Result<> check_partitions(const ReadPlan& plan, const query::Search& search) {
  PartitionId most = 0;
  for (const PlannedTopic& planned : plan.topics)
    most = std::max(most, planned.metadata.partitions);
  for (const PartitionId id : search.partitions) {
    if (id >= most)
      return fail(Fault::NotFound, "there is no partition {}: the last is {}", id, most - 1);
  }
  return {};
}

Result<ReadPlan> plan_afresh(const ReadRequest& request, client::Source& source) {
  ReadPlan plan{.settings = settings_of(request.search)};
  for (const auto& topic :
       SLUICE_TRY(client::find_topics(request.search.topics, source, client::usual_wait))) {
    add_parts(plan, request, *SLUICE_TRY(add_topic(plan, request, topic)), 0);
  }
  SLUICE_TRY(check_partitions(plan, request.search));
  SLUICE_TRY(find_bounds(plan, request, source));
  return plan;
}

/// Plans a read that goes on without the topics that fail. Each step is tried for all topics at
/// once, and for one at a time only if that fails.
class TimelinePlanner {
 public:
  TimelinePlanner(const ReadRequest& request, client::Source& source)
      : request_(request), source_(source), plan_{.settings = settings_of(request.search)} {}

  Result<ReadPlan> plan() && {
    for (const client::Topic& topic : SLUICE_TRY(find_topics())) {
      const auto planned = add_topic(plan_, request_, topic);
      if (planned) add_parts(plan_, request_, **planned, 0);
      if (!planned) SLUICE_TRY(leave_out(topic.name, planned.error()));
    }
    if (plan_.topics.empty()) return fail(*first_error_);
    SLUICE_TRY(check_partitions(plan_, request_.search));
    const std::deque<PlannedPartition> unbounded = plan_.parts;
    if (const auto found = find_bounds(plan_, request_, source_); !found) {
      if (plan_.topics.size() == 1 || !failures_.tolerates(found.error()))
        return fail(found.error());
      SLUICE_TRY(bound_each_topic(unbounded));
    }
    return std::move(plan_);
  }

 private:
  Result<std::vector<client::Topic>> find_topics() {
    const std::vector<std::string>& patterns = request_.search.topics;
    auto all = client::find_topics(patterns, source_, client::usual_wait);
    if (all || patterns.size() == 1 || !std::ranges::all_of(patterns, client::is_plain_pattern) ||
        (all.error().fault != Fault::NotFound && all.error().fault != Fault::Denied))
      return all;
    std::map<std::string, client::Topic> found;
    for (const std::string& pattern : std::set(patterns.begin(), patterns.end())) {
      const auto some = client::find_topics({&pattern, 1}, source_, client::usual_wait);
      if (!some) SLUICE_TRY(leave_out(pattern, some.error()));
      for (const client::Topic& topic : some.value_or(std::vector<client::Topic>()))
        found.emplace(topic.name, topic);
    }
    return std::ranges::to<std::vector>(found | std::views::values);
  }

  Result<> bound_each_topic(const std::deque<PlannedPartition>& unbounded) {
    plan_.parts.clear();
    plan_.held_back.clear();
    std::size_t failed = 0;
    for (const PlannedTopic& planned : plan_.topics) {
      ReadPlan one{.settings = plan_.settings};
      std::ranges::copy_if(unbounded, std::back_inserter(one.parts),
                           [&](const PlannedPartition& part) { return part.topic == &planned; });
      if (const auto found = find_bounds(one, request_, source_); !found) {
        SLUICE_TRY(leave_out(planned.metadata.name, found.error()));
        if (++failed == plan_.topics.size()) return fail(*first_error_);
        continue;
      }
      std::ranges::move(one.parts, std::back_inserter(plan_.parts));
      plan_.held_back.merge(one.held_back);
    }
    return {};
  }

  Result<> leave_out(const std::string& topic, const Error& error) {
    if (!failures_.tolerates(error)) return fail(error);
    if (!first_error_) first_error_ = error;
    plan_.failed_topics.push_back({topic, error.message});
    return {};
  }

  const ReadRequest& request_;
  client::Source& source_;
  ReadPlan plan_;
  TopicFailures failures_;
  std::optional<Error> first_error_;
};

/// A request that repeats its range beside a cursor must not name anything that the cursor lacks.
Result<> check_cursor_fits(const ReadRequest& request) {
  const Cursor& cursor = *request.search.cursor;
  std::set<PartitionId> partitions;
  for (const auto& topic : cursor.topics) {
    const auto fits = [&](const std::string& pattern) { return glob_matches(pattern, topic.name); };
    if (!request.search.topics.empty() && std::ranges::none_of(request.search.topics, fits)) {
      return fail(Fault::Invalid, "the cursor belongs to a read of topic {}", topic.name);
    }
    for (const auto& partition : topic.partitions) partitions.insert(partition.id);
  }
  for (const auto& pattern : request.search.topics) {
    const auto fits = [&](const Cursor::Topic& topic) { return glob_matches(pattern, topic.name); };
    // A timeline's cursor lacks the topics that it could not find.
    const bool may_lack = request.search.sort && client::is_plain_pattern(pattern);
    if (std::ranges::none_of(cursor.topics, fits) && !may_lack) {
      return fail(Fault::Invalid, "the cursor belongs to a read of other topics");
    }
  }
  if (!request.search.partitions.empty() &&
      partitions != std::set(request.search.partitions.begin(), request.search.partitions.end())) {
    return fail(Fault::Invalid, "the cursor belongs to a read of other partitions");
  }
  if (cursor.settings.newest ? request.search.follow : request.search.goes_backwards()) {
    return fail(Fault::Invalid, "the cursor belongs to a read in the other direction");
  }
  return {};
}

Result<ReadPlan> plan_from_cursor(const ReadRequest& request, client::Source& source) {
  SLUICE_TRY(check_cursor_fits(request));
  const Cursor& cursor = *request.search.cursor;
  ReadPlan plan{.settings = cursor.settings};
  plan.settings.follow = request.search.follow;

  std::vector<std::string> names;
  names.reserve(cursor.topics.size());
  for (const auto& topic : cursor.topics) names.push_back(topic.name);
  const auto topics = SLUICE_TRY(source.topics(names, client::usual_wait));
  // The furthest offset that the earlier read knew each partition to have reached.
  std::vector<Offset> reached;
  for (std::size_t i = 0; i < topics.size(); ++i) {
    const Cursor::Topic& was = cursor.topics[i];
    const bool comparable = !was.id.empty() && !topics[i].id.empty();
    if ((comparable && was.id != topics[i].id) || topics[i].partitions < was.partition_count) {
      return fail(Fault::Invalid,
                  "the cursor is for another topic named {}: this one was made again, or is on "
                  "another cluster",
                  was.name);
    }
    PlannedTopic* const planned = SLUICE_TRY(add_topic(plan, request, topics[i]));
    planned->metadata.partitions = was.partition_count;
    for (auto [id, range, key_end] : was.partitions) {
      reached.push_back(cursor.settings.follow ? range.from : range.to);
      if (request.search.follow) range.to = wanted_end(request.search);
      plan.parts.push_back({planned, {was.name, id}, range});
      if (cursor.has_key_ends) plan.parts.back().key_end = key_end;
    }
  }
  if (cursor.settings.follow || request.search.follow)
    SLUICE_TRY(extend_plan(plan, request, source));
  for (const std::string& pattern : request.search.topics) {
    const auto fits = [&](const std::string& name) { return glob_matches(pattern, name); };
    if (std::ranges::none_of(names, fits))
      plan.failed_topics.push_back({pattern, "the cursor does not have it"});
  }
  SLUICE_TRY(find_ends(plan, source));
  for (std::size_t i = 0; i < reached.size(); ++i) {
    SLUICE_TRY(check_reached(plan.parts[i], reached[i], "the cursor"));
  }
  return plan;
}

}  // namespace

Result<ReadPlan> make_plan(const ReadRequest& request, client::Source& source) {
  if (request.search.cursor) return plan_from_cursor(request, source);
  return request.search.sort ? TimelinePlanner(request, source).plan()
                             : plan_afresh(request, source);
}

Offset wanted_end(const query::Search& search) {
  return search.to_offset ? std::min(*search.to_offset, client::no_end - 1) + 1 : client::no_end;
}

Timestamp late_after(const query::Search& search, TimeRange times) {
  const Timestamp never = TimeRange().last;
  if (!search.lateness || times.last > never - search.lateness->count()) return never;
  return times.last + search.lateness->count();
}

Result<> extend_plan(ReadPlan& plan, const ReadRequest& request, client::Source& source,
                     std::chrono::milliseconds wait) {
  std::vector<std::string> patterns = request.search.topics;
  for (const PlannedTopic& planned : plan.topics) patterns.push_back(planned.metadata.name);
  for (const auto& topic : SLUICE_TRY(client::find_topics(patterns, source, wait))) {
    const auto known = std::ranges::find_if(plan.topics, [&](const PlannedTopic& planned) {
      return planned.metadata.name == topic.name;
    });
    if (known == plan.topics.end()) {
      add_parts(plan, request, *SLUICE_TRY(add_topic(plan, request, topic)), 0);
    } else if (topic.partitions > known->metadata.partitions) {
      if (request.search.key_partition) {
        return fail(Fault::Invalid, "topic {} gained partitions, so the key may have moved",
                    topic.name);
      }
      add_parts(plan, request, *known, std::exchange(known->metadata.partitions, topic.partitions));
    }
  }
  return {};
}

Result<> add_other_partitions(ReadPlan& plan, const ReadRequest& request, client::Source& source) {
  ReadPlan others{.settings = plan.settings};
  for (const PlannedTopic& planned : plan.topics) {
    const auto is_settled = [&](const PlannedPartition& part) {
      return part.topic == &planned &&
             (part.matched || !wanted(request, planned, part.partition.partition));
    };
    if (std::ranges::any_of(plan.parts, is_settled)) continue;
    for (PartitionId id = 0; id < planned.metadata.partitions; ++id) {
      if (wanted(request, planned, id)) continue;
      others.parts.push_back(
          {&planned, {planned.metadata.name, id}, {0, wanted_end(request.search)}});
    }
  }
  if (others.parts.empty()) return {};
  SLUICE_TRY(find_bounds(others, request, source));
  std::ranges::move(others.parts, std::back_inserter(plan.parts));
  plan.held_back.merge(others.held_back);
  return {};
}

Cursor cursor_of(const ReadPlan& plan) {
  Cursor cursor{.settings = plan.settings};
  std::map<const PlannedTopic*, std::size_t> places;
  for (const PlannedTopic& planned : plan.topics) {
    places[&planned] = cursor.topics.size();
    cursor.topics.push_back(
        {planned.metadata.name, planned.metadata.id, planned.metadata.partitions});
  }
  for (const PlannedPartition& part : plan.parts) {
    cursor.topics[places[part.topic]].partitions.push_back(
        {part.partition.partition, part.range, part.key_end.value_or(0)});
    cursor.has_key_ends = cursor.has_key_ends || part.key_end;
  }
  // The format has them in order, and `add_other_partitions` does not keep to that.
  for (Cursor::Topic& topic : cursor.topics)
    std::ranges::sort(topic.partitions, {}, &Cursor::Partition::id);
  return cursor;
}

}  // namespace sluice::scan

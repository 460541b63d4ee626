#include "scan/plan.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "scan/topics.h"

namespace sluice::scan {
namespace {

using client::Isolation;
using client::PartitionId;

/// The exclusive end that the request asks for, whatever the partitions hold.
Offset wanted_end(const Request& request) {
  return request.to_offset ? std::min(*request.to_offset, client::no_end - 1) + 1 : client::no_end;
}

Result<Subject*> add_subject(Plan& plan, const Request& request, const client::Topic& topic) {
  Subject subject{.topic = topic, .decoding = request.decoding(topic.name)};
  if (request.key) {
    auto bytes = subject.decoding.serdes.key->encode(*request.key);
    if (!bytes) return fail(bytes.error().within("the key to look for"));
    subject.key = *std::move(bytes);
  }
  return &plan.subjects.emplace_back(std::move(subject));
}

bool wanted(const Request& request, const Subject& subject, PartitionId id) {
  if (request.key_partition) return id == java_partition(*subject.key, subject.topic.partitions);
  return request.partitions.empty() || std::ranges::contains(request.partitions, id);
}

void add_parts(Plan& plan, const Request& request, const Subject& subject, PartitionId first) {
  for (PartitionId id = first; id < subject.topic.partitions; ++id) {
    if (!wanted(request, subject, id)) continue;
    plan.parts.push_back({&subject, {subject.topic.name, id}, {0, wanted_end(request)}});
  }
}

std::vector<client::TopicPartition> partitions_of(const Plan& plan) {
  std::vector<client::TopicPartition> partitions;
  partitions.reserve(plan.parts.size());
  for (const Part& part : plan.parts) partitions.push_back(part.partition);
  return partitions;
}

/// Looks up the end offsets. Unless the read follows, it ends there.
Result<> find_ends(Plan& plan, client::Source& source) {
  const auto partitions = partitions_of(plan);
  const Course& course = plan.course;
  // The high watermark comes first, so that records written in between do not look held back.
  auto written =
      SLUICE_TRY(source.offsets(partitions, client::latest_time, Isolation::Uncommitted));
  auto ends = written;
  if (course.isolation == Isolation::Committed) {
    ends = SLUICE_TRY(source.offsets(partitions, client::latest_time, Isolation::Committed));
  }
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    Part& part = plan.parts[i];
    part.end = ends[i];
    if (course.follow) continue;
    const Offset held = std::min(written[i], part.range.to) - part.end;
    if (held > 0) plan.held_back[part.partition] = held;
    part.range.to = std::min(part.range.to, part.end);
  }
  return {};
}

Result<> find_starts(Plan& plan, const Request& request, client::Source& source) {
  const auto partitions = partitions_of(plan);
  const auto at = [&](Timestamp time) {
    return source.offsets(partitions, time, plan.course.isolation);
  };
  const auto* const time = std::get_if<StartTime>(&request.start);
  const auto* const group = std::get_if<StartGroup>(&request.start);
  const auto* const offset = std::get_if<StartOffset>(&request.start);

  std::vector<Offset> starts(partitions.size(), -1);
  if (time != nullptr) {
    starts = SLUICE_TRY(at(time->time > 0 ? time->time : client::earliest_time));
  } else if (group != nullptr || offset != nullptr || !plan.course.follow) {
    starts = SLUICE_TRY(at(client::earliest_time));
  }
  std::vector<Offset> committed;
  if (group != nullptr) {
    committed = SLUICE_TRY(source.committed(group->name, partitions));
    if (std::ranges::all_of(committed, [](Offset position) { return position < 0; })) {
      return fail(Fault::NotFound, "group {} has committed nothing here", group->name);
    }
  }
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    Offset& from = plan.parts[i].range.from;
    from = starts[i] < 0 ? plan.parts[i].end : starts[i];
    if (offset != nullptr) from = std::max(from, offset->offset);
    // A position that retention has passed is kept, so that the fetch reports the loss.
    if (group != nullptr && committed[i] >= 0) from = committed[i];
  }
  return {};
}

Result<Plan> plan_afresh(const Request& request, client::Source& source) {
  Plan plan{.course = {.newest = request.newest || request.recent.has_value(),
                       .follow = request.follow,
                       .isolation = request.isolation,
                       .window = request.recent}};
  if (const auto* start = std::get_if<StartTime>(&request.start))
    plan.course.times.first = start->time;
  if (request.to_time) plan.course.times.last = *request.to_time;

  PartitionId most = 0;
  for (const auto& topic : SLUICE_TRY(find_topics(request.topics, source, client::usual_wait))) {
    add_parts(plan, request, *SLUICE_TRY(add_subject(plan, request, topic)), 0);
    most = std::max(most, topic.partitions);
  }
  for (const PartitionId id : request.partitions) {
    if (id >= most)
      return fail(Fault::NotFound, "there is no partition {}: the last is {}", id, most - 1);
  }
  SLUICE_TRY(find_ends(plan, source));
  SLUICE_TRY(find_starts(plan, request, source));
  return plan;
}

/// A request that repeats its range beside a cursor must not name anything that the cursor lacks.
Result<> check_cursor_fits(const Request& request) {
  const Cursor& cursor = *request.cursor;
  std::set<PartitionId> partitions;
  for (const auto& topic : cursor.topics) {
    const auto fits = [&](const std::string& pattern) { return glob_matches(pattern, topic.name); };
    if (!request.topics.empty() && std::ranges::none_of(request.topics, fits)) {
      return fail(Fault::Invalid, "the cursor belongs to a read of topic {}", topic.name);
    }
    for (const auto& partition : topic.partitions) partitions.insert(partition.id);
  }
  for (const auto& pattern : request.topics) {
    const auto fits = [&](const Cursor::Topic& topic) { return glob_matches(pattern, topic.name); };
    if (std::ranges::none_of(cursor.topics, fits)) {
      return fail(Fault::Invalid, "the cursor belongs to a read of other topics");
    }
  }
  if (!request.partitions.empty() &&
      partitions != std::set(request.partitions.begin(), request.partitions.end())) {
    return fail(Fault::Invalid, "the cursor belongs to a read of other partitions");
  }
  if (cursor.course.newest ? request.follow : request.newest || request.recent.has_value()) {
    return fail(Fault::Invalid, "the cursor belongs to a read in the other direction");
  }
  return {};
}

Result<Plan> plan_from_cursor(const Request& request, client::Source& source) {
  SLUICE_TRY(check_cursor_fits(request));
  const Cursor& cursor = *request.cursor;
  Plan plan{.course = cursor.course};
  plan.course.follow = request.follow;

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
    Subject* const subject = SLUICE_TRY(add_subject(plan, request, topics[i]));
    subject->topic.partitions = was.partition_count;
    for (auto [id, range] : was.partitions) {
      reached.push_back(cursor.course.follow ? range.from : range.to);
      if (request.follow) range.to = wanted_end(request);
      plan.parts.push_back({subject, {was.name, id}, range});
    }
  }
  if (cursor.course.follow || request.follow) SLUICE_TRY(extend_plan(plan, request, source));
  SLUICE_TRY(find_ends(plan, source));
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const Part& part = plan.parts[i];
    if (reached[i] <= part.end) continue;
    return fail(Fault::Invalid,
                "{} partition {} ends at offset {}, before the cursor's {}: its log was truncated",
                part.partition.topic, part.partition.partition, part.end, reached[i]);
  }
  return plan;
}

}  // namespace

Result<Plan> make_plan(const Request& request, client::Source& source) {
  return request.cursor ? plan_from_cursor(request, source) : plan_afresh(request, source);
}

Result<> extend_plan(Plan& plan, const Request& request, client::Source& source,
                     std::chrono::milliseconds wait) {
  std::vector<std::string> patterns = request.topics;
  for (const Subject& subject : plan.subjects) patterns.push_back(subject.topic.name);
  for (const auto& topic : SLUICE_TRY(find_topics(patterns, source, wait))) {
    const auto known = std::ranges::find_if(
        plan.subjects, [&](const Subject& subject) { return subject.topic.name == topic.name; });
    if (known == plan.subjects.end()) {
      // A group's subscription is fixed when it joins.
      if (request.group) continue;
      add_parts(plan, request, *SLUICE_TRY(add_subject(plan, request, topic)), 0);
    } else if (topic.partitions > known->topic.partitions) {
      if (request.key_partition) {
        return fail(Fault::Invalid, "topic {} gained partitions, so the key may have moved",
                    topic.name);
      }
      add_parts(plan, request, *known, std::exchange(known->topic.partitions, topic.partitions));
    }
  }
  return {};
}

Cursor cursor_of(const Plan& plan) {
  Cursor cursor{.course = plan.course};
  std::map<const Subject*, std::size_t> places;
  for (const Subject& subject : plan.subjects) {
    places[&subject] = cursor.topics.size();
    cursor.topics.push_back({subject.topic.name, subject.topic.id, subject.topic.partitions});
  }
  for (const Part& part : plan.parts) {
    cursor.topics[places[part.subject]].partitions.push_back(
        {part.partition.partition, part.range});
  }
  return cursor;
}

}  // namespace sluice::scan

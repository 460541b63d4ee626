#include "engine/scan/plan.h"

#include <algorithm>
#include <set>

#include "base/core/strings.h"
#include "engine/scan/bounds.h"
#include "kafka/client/topic_names.h"

namespace sluice::scan {
namespace {

using client::PartitionId;

/// The exclusive end that the request asks for, whatever the partitions hold.
Offset wanted_end(const ReadRequest& request) {
  return request.to_offset ? std::min(*request.to_offset, client::no_end - 1) + 1 : client::no_end;
}

Result<PlannedTopic*> add_subject(ReadPlan& plan, const ReadRequest& request,
                                  const client::Topic& topic) {
  PlannedTopic subject{.topic = topic, .decoding = SLUICE_TRY(request.decoding(topic.name))};
  if (request.key_partition && !subject.decoding.masking) {
    // Only as text has a key one stored form, and so one partition.
    subject.decoding.serdes.key = serde::SerdePicker(subject.decoding.serdes).plain().key;
  }
  subject.tested = serde::SerdePicker(subject.decoding.serdes);
  if (subject.decoding.shown) subject.shown = serde::SerdePicker(*subject.decoding.shown);
  if (const auto& masking = subject.decoding.masking) {
    SLUICE_TRY(masking->check(request.filter, request.key.has_value()));
  }
  if (request.key) {
    const serde::Serde& serde = *subject.decoding.serdes.key;
    auto key = WantedKey::make(*request.key, serde);
    if (!key) return fail(key.error().within("the key to look for"));
    if (request.key_partition && !key->bytes()) {
      return fail(
          Fault::Invalid,
          "a {} key can be stored in several forms, each with its own partition: read them all",
          serde.name());
    }
    subject.key = *std::move(key);
  }
  return &plan.subjects.emplace_back(std::move(subject));
}

bool wanted(const ReadRequest& request, const PlannedTopic& subject, PartitionId id) {
  if (request.key_partition)
    return id == client::java_partition(*subject.key->bytes(), subject.topic.partitions);
  return request.partitions.empty() || std::ranges::contains(request.partitions, id);
}

void add_parts(ReadPlan& plan, const ReadRequest& request, const PlannedTopic& subject,
               PartitionId first) {
  for (PartitionId id = first; id < subject.topic.partitions; ++id) {
    if (!wanted(request, subject, id)) continue;
    plan.parts.push_back({&subject, {subject.topic.name, id}, {0, wanted_end(request)}});
    if (request.picks.contains(id)) plan.parts.back().picks = request.picks.at(id);
  }
}

Result<ReadPlan> plan_afresh(const ReadRequest& request, client::Source& source) {
  ReadPlan plan{.course = {.newest = request.newest || request.recent.has_value(),
                           .follow = request.follow,
                           .isolation = request.isolation,
                           .window = request.recent}};
  if (const auto* start = std::get_if<StartTime>(&request.start))
    plan.course.times.first = start->time;
  if (const auto* start = std::get_if<StartOffset>(&request.start))
    plan.course.first_offset = start->offset;
  if (request.to_time) plan.course.times.last = *request.to_time;

  PartitionId most = 0;
  for (const auto& topic : SLUICE_TRY(client::find_topics(request.topics, source, client::usual_wait))) {
    add_parts(plan, request, *SLUICE_TRY(add_subject(plan, request, topic)), 0);
    most = std::max(most, topic.partitions);
  }
  for (const PartitionId id : request.partitions) {
    if (id >= most)
      return fail(Fault::NotFound, "there is no partition {}: the last is {}", id, most - 1);
  }
  SLUICE_TRY(find_bounds(plan, request, source));
  return plan;
}

/// A request that repeats its range beside a cursor must not name anything that the cursor lacks.
Result<> check_cursor_fits(const ReadRequest& request) {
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

Result<ReadPlan> plan_from_cursor(const ReadRequest& request, client::Source& source) {
  SLUICE_TRY(check_cursor_fits(request));
  const Cursor& cursor = *request.cursor;
  ReadPlan plan{.course = cursor.course};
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
    PlannedTopic* const subject = SLUICE_TRY(add_subject(plan, request, topics[i]));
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
    SLUICE_TRY(check_reached(plan.parts[i], reached[i], "the cursor"));
  }
  return plan;
}

}  // namespace

Result<ReadPlan> make_plan(const ReadRequest& request, client::Source& source) {
  return request.cursor ? plan_from_cursor(request, source) : plan_afresh(request, source);
}

Result<> extend_plan(ReadPlan& plan, const ReadRequest& request, client::Source& source,
                     std::chrono::milliseconds wait) {
  std::vector<std::string> patterns = request.topics;
  for (const PlannedTopic& subject : plan.subjects) patterns.push_back(subject.topic.name);
  for (const auto& topic : SLUICE_TRY(client::find_topics(patterns, source, wait))) {
    const auto known = std::ranges::find_if(plan.subjects, [&](const PlannedTopic& subject) {
      return subject.topic.name == topic.name;
    });
    if (known == plan.subjects.end()) {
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

Result<> add_other_partitions(ReadPlan& plan, const ReadRequest& request, client::Source& source) {
  ReadPlan others{.course = plan.course};
  for (const PlannedTopic& subject : plan.subjects) {
    for (PartitionId id = 0; id < subject.topic.partitions; ++id) {
      if (wanted(request, subject, id)) continue;
      others.parts.push_back({&subject, {subject.topic.name, id}, {0, wanted_end(request)}});
    }
  }
  if (others.parts.empty()) return {};
  SLUICE_TRY(find_bounds(others, request, source));
  std::ranges::move(others.parts, std::back_inserter(plan.parts));
  plan.held_back.merge(others.held_back);
  return {};
}

Cursor cursor_of(const ReadPlan& plan) {
  Cursor cursor{.course = plan.course};
  std::map<const PlannedTopic*, std::size_t> places;
  for (const PlannedTopic& subject : plan.subjects) {
    places[&subject] = cursor.topics.size();
    cursor.topics.push_back({subject.topic.name, subject.topic.id, subject.topic.partitions});
  }
  for (const PlannedPartition& part : plan.parts) {
    cursor.topics[places[part.subject]].partitions.push_back(
        {part.partition.partition, part.range});
  }
  return cursor;
}

}  // namespace sluice::scan

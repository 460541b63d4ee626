#include "app/config/samples.h"

#include <algorithm>
#include <map>
#include <set>
#include <thread>

#include "base/json/parser.h"
#include "engine/record/record.h"
#include "formats/serde/auto_serde.h"
#include "kafka/protocol/batch.h"
#include "kafka/protocol/compression.h"

namespace sluice::config {
namespace {

constexpr client::PartitionId partitions_measured = 32;
constexpr std::size_t partitions_sampled = 3;
constexpr client::Offset offsets_sampled = 50;
constexpr std::size_t sample_memory = 32 * mib;
/// The most nodes in all of one topic's shapes.
constexpr std::size_t most_sampled_nodes = 10'000;

class DocumentTracer {
 public:
  using Shape = schema::Shape;

  std::optional<DocumentShape> trace(json::Node root) && {
    const Shape::Id top = add();
    made_.shape.roots.push_back(top);
    if (!merge(root, top, 0) || made_.shape.nodes[top].kind == Shape::Kind::Scalar) {
      return std::nullopt;
    }
    return std::move(made_);
  }

 private:
  static constexpr std::size_t most_nodes = 2000;
  static constexpr std::size_t most_levels = 100;

  Shape::Id add() { return made_.shape.add(Shape::scalar({"null"})); }

  /// False when the document is too large. A place that holds both objects and arrays becomes an
  /// array that also has members.
  bool merge(json::Node value, Shape::Id into, std::size_t level) {
    if (level > most_levels || made_.shape.nodes.size() > most_nodes) return false;
    if (value.kind() == json::Kind::String && json::starts_like_container(value.text())) {
      json::Parser parser;
      const auto inner = parser.parse(value.text()).value_or(std::nullopt);
      return !inner || merge(*inner, into, level + 1);
    }
    if (!value.is_container()) return true;
    const bool is_array = value.kind() == json::Kind::Array;
    Shape::Kind& kind = made_.shape.nodes[into].kind;
    if (kind != Shape::Kind::Array) kind = is_array ? Shape::Kind::Array : Shape::Kind::Object;
    return std::ranges::all_of(value.children(), [&](json::Node child) {
      return merge(child, is_array ? element_of(into) : member_of(into, child.name().text()),
                   level + 1);
    });
  }

  Shape::Id element_of(Shape::Id array) {
    auto& inner = made_.shape.nodes[array].inner;
    if (inner.empty()) {
      inner.push_back(add());
      made_.layout += formatted("{}[", array);
    }
    return inner.front();
  }

  Shape::Id member_of(Shape::Id object, std::string_view name) {
    const auto [entry, is_new] = members_.try_emplace({object, std::string(name)});
    if (is_new) {
      entry->second = add();
      made_.shape.nodes[object].members.push_back({std::string(name), entry->second});
      made_.layout += formatted("{}.{}:{}", object, name.size(), name);
    }
    return entry->second;
  }

  DocumentShape made_;
  std::map<std::pair<Shape::Id, std::string>, Shape::Id> members_;
};

/// The last offsets of one partition.
struct Tail {
  /// An index into the request's topics.
  std::size_t topic = 0;
  client::TopicPartition partition;
  client::Offset from = 0;
  client::Offset to = 0;
};

Result<std::vector<Tail>> find_tails(client::Source& source,
                                     const std::vector<client::Topic>& topics) {
  std::vector<client::TopicPartition> partitions;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < topics.size(); ++i) {
    for (client::PartitionId id = 0; id < std::min(topics[i].partitions, partitions_measured);
         ++id) {
      partitions.push_back({topics[i].name, id});
      owners.push_back(i);
    }
  }
  constexpr auto isolation = client::Isolation::Uncommitted;
  const auto starts = SLUICE_TRY(source.offsets(partitions, client::earliest_time, isolation));
  const auto ends = SLUICE_TRY(source.offsets(partitions, client::latest_time, isolation));
  std::vector<Tail> tails;
  std::vector<std::size_t> taken(topics.size());
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    if (starts[i] >= ends[i] || ++taken[owners[i]] > partitions_sampled) continue;
    tails.push_back(
        {owners[i], partitions[i], std::max(starts[i], ends[i] - offsets_sampled), ends[i]});
  }
  return tails;
}

/// Makes one topic's sample from its batches.
class SampleMaker {
 public:
  SampleMaker(serde::Serdes serdes, bool asks_registry)
      : serdes_(std::move(serdes)), asks_registry_(asks_registry) {}

  Result<> add(Bytes bytes, const Tail& tail, wire::Decompressor& decompressor) {
    const wire::Batch batch = SLUICE_TRY(wire::parse_batch(bytes));
    wire::RecordReader reader(batch.header, SLUICE_TRY(decompressor.records(batch)));
    record::RecordView record;
    for (wire::RawRecord raw; reader.next(raw);) {
      if (raw.offset < tail.from || raw.offset >= tail.to) continue;
      record.reset(raw, tail.partition.topic, tail.partition.partition, serdes_);
      add(record.key(), serde::Side::Key, raw);
      add(record.value(), serde::Side::Value, raw);
    }
    return reader.status();
  }

  TopicSample& sample() { return sample_; }

 private:
  void add(record::Payload& field, serde::Side side, const wire::RawRecord& raw) {
    if (!field.bytes() || nodes_ > most_sampled_nodes) return;
    if (!asks_registry_ && serde::AutoSerde::is_framed({*field.bytes(), side, &raw})) return;
    const auto root = field.json().value_or(std::nullopt);
    auto document = root ? shape_of_document(*root) : std::nullopt;
    if (!document || !layouts_.emplace(side, std::move(document->layout)).second) return;
    nodes_ += document->shape.nodes.size();
    (side == serde::Side::Key ? sample_.keys : sample_.values)
        .push_back(std::move(document->shape));
  }

  serde::Serdes serdes_;
  bool asks_registry_;
  TopicSample sample_;
  std::set<std::pair<serde::Side, std::string>> layouts_;
  std::size_t nodes_ = 0;
};

/// Fetches the tails in `open`, and leaves there those that the deadline cuts off.
Result<> fetch_tails(client::Fetcher& fetcher, std::map<client::JobId, Tail>& open,
                     std::vector<SampleMaker>& makers, Deadline deadline) {
  for (const auto& [job, tail] : open) fetcher.start(job, tail.partition, tail.from, tail.to);
  wire::Decompressor decompressor(sample_memory);
  while (!open.empty() && Deadline::clock::now() < deadline) {
    const auto event = fetcher.next();
    if (!event) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    } else if (const auto* failed = std::get_if<client::Failed>(&*event)) {
      if (!failed->job) return fail(failed->error);
      makers[open.at(*failed->job).topic].sample().gap = failed->error.message;
      open.erase(*failed->job);
    } else if (const auto* lost = std::get_if<client::Lost>(&*event)) {
      if (lost->next >= open.at(lost->job).to) open.erase(lost->job);
    } else if (const auto* chunk = std::get_if<client::Chunk>(&*event)) {
      const Tail& tail = open.at(chunk->job);
      for (const Bytes batch : chunk->batches) {
        const auto added = makers[tail.topic].add(batch, tail, decompressor);
        if (!added) makers[tail.topic].sample().gap = added.error().message;
      }
      if (chunk->next >= tail.to) open.erase(chunk->job);
    }
  }
  return {};
}

}  // namespace

std::optional<DocumentShape> shape_of_document(json::Node root) {
  return DocumentTracer().trace(root);
}

Result<std::vector<TopicSample>> read_samples(client::Source& source, const serde::Catalog& catalog,
                                              const SampleRequest& request) {
  std::vector<SampleMaker> makers;
  for (const client::Topic& topic : request.topics) {
    serde::Serdes serdes;
    serdes.key = SLUICE_TRY(catalog.own(topic.name, serde::Side::Key));
    serdes.value = SLUICE_TRY(catalog.own(topic.name, serde::Side::Value));
    makers.emplace_back(std::move(serdes), request.asks_registry);
  }
  std::map<client::JobId, Tail> open;
  for (Tail& tail : SLUICE_TRY(find_tails(source, request.topics))) {
    open.emplace(open.size(), std::move(tail));
  }
  if (!open.empty()) {
    const auto fetcher = SLUICE_TRY(source.fetcher({.isolation = client::Isolation::Uncommitted,
                                                    .topics = request.topics,
                                                    .memory = sample_memory,
                                                    .wake = [] {}}));
    SLUICE_TRY(fetch_tails(*fetcher, open, makers, request.deadline));
  }
  for (const auto& [job, tail] : open) {
    makers[tail.topic].sample().gap = "its records did not come in time";
  }
  std::vector<TopicSample> samples;
  samples.reserve(makers.size());
  for (SampleMaker& maker : makers) samples.push_back(std::move(maker.sample()));
  return samples;
}

}  // namespace sluice::config

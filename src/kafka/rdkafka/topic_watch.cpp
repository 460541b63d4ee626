#include "kafka/rdkafka/topic_watch.h"

#include "kafka/client/errors.h"

namespace sluice::client::rdkafka {
namespace {

using namespace std::chrono_literals;

constexpr auto first_wait = 1000ms;
constexpr auto pause_between_looks = 200ms;
/// A broker can be this far behind the others in hearing of a topic.
constexpr auto propagation_time = 1s;

}  // namespace

TopicWatch::TopicWatch(RdkafkaAdmin& admin, std::span<const Topic> topics)
    : admin_(admin), wait_(first_wait) {
  for (const Topic& topic : topics) topics_[topic.name].id = topic.id;
}

void TopicWatch::add(const std::string& name) {
  if (topics_.try_emplace(name).second) doubt();
}

bool TopicWatch::settle() {
  if (Clock::now() < next_look_) return false;

  std::vector<std::string> names;
  for (const auto& [name, watched] : topics_) {
    if (watched.status) names.push_back(name);
  }
  auto found = admin_.describe(names, wait_);
  // The wait is short so that the caller stays responsive, and grows for a slow cluster.
  wait_ = found ? first_wait : std::min(wait_ + first_wait, usual_wait / 2);
  in_doubt_ = false;
  for (std::size_t i = 0; i < names.size(); ++i) {
    in_doubt_ |= !update(topics_.at(names[i]), names[i],
                         found ? std::move((*found)[i]) : fail(found.error()));
  }
  if (in_doubt_) next_look_ = Clock::now() + pause_between_looks;
  return !in_doubt_;
}

bool TopicWatch::update(Watched& watched, const std::string& name, Result<TopicLayout> found) {
  if (found) {
    const std::string& id = found->topic.id;
    if (watched.id.empty()) watched.id = id;
    if (!id.empty() && id != watched.id) {
      watched.status = fail(missing_topic(name, "was deleted and made again during the read"));
    }
    watched.leaders = std::move(found->leaders);
    watched.missing_since.reset();
    return true;
  }
  if (found.error().fault == Fault::Unavailable) return false;
  if (found.error().fault != Fault::NotFound) {
    watched.status = fail(std::move(found).error());
    return true;
  }
  if (!watched.missing_since) watched.missing_since = Clock::now();
  if (Clock::now() - *watched.missing_since < propagation_time) return false;
  watched.status = fail(missing_topic(name, "was deleted during the read"));
  return true;
}

Result<> TopicWatch::status(const std::string& name) const { return topics_.at(name).status; }

std::int32_t TopicWatch::leader(const TopicPartition& partition) const {
  const auto& leaders = topics_.at(partition.topic).leaders;
  const auto index = static_cast<std::size_t>(partition.partition);
  return index < leaders.size() ? leaders[index] : -1;
}

}  // namespace sluice::client::rdkafka

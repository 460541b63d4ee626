#include "server/api/read_access.h"

#include <algorithm>
#include <utility>

#include "engine/scan/decoding.h"
#include "kafka/client/topic_names.h"
#include "server/api/state.h"

namespace sluice::server {

using access::Permission;

namespace {

std::optional<std::string_view> needed_name(std::optional<Permission> needs) {
  if (!needs) return std::nullopt;
  return name_of(*needs);
}

void name_topic(access::AuditEntry& entry, const std::string& topic) {
  if (!std::ranges::contains(entry.topics, topic)) entry.topics.push_back(topic);
}

}  // namespace

class ReadAccess::GuardedSource final : public client::Source {
 public:
  GuardedSource(ReadAccess& owner, std::unique_ptr<Source> inner)
      : owner_(owner), inner_(std::move(inner)) {}

  Result<std::vector<client::Topic>> topics(std::span<const std::string> names,
                                            std::chrono::milliseconds wait) override {
    for (const std::string& name : names) SLUICE_TRY(owner_.admit(name));
    auto found = SLUICE_TRY(inner_->topics(names, wait));
    if (names.empty())
      std::erase_if(found,
                    [&](const client::Topic& topic) { return !owner_.may_read(topic.name); });
    return found;
  }

  Result<std::vector<client::Offset>> offsets(std::span<const client::TopicPartition> partitions,
                                              std::int64_t time,
                                              client::Isolation isolation) override {
    return inner_->offsets(partitions, time, isolation);
  }

  Result<std::vector<client::Offset>> committed(
      const std::string& group, std::span<const client::TopicPartition> partitions) override {
    return inner_->committed(group, partitions);
  }

  Result<std::vector<client::Offset>> epoch_ends(
      std::span<const client::LeaderEpoch> epochs) override {
    return inner_->epoch_ends(epochs);
  }

  Result<std::unique_ptr<client::Fetcher>> fetcher(client::FetchOptions options) override {
    return inner_->fetcher(std::move(options));
  }

  [[nodiscard]] std::string_view name() const override { return inner_->name(); }
  Result<bool> fall_back() override { return inner_->fall_back(); }

 private:
  ReadAccess& owner_;
  const std::unique_ptr<Source> inner_;
};

ReadAccess::ReadAccess(ApiCall& call, const ServedCluster& cluster, const query::Search& search,
                       const ReadPurpose& purpose)
    : call_(call),
      cluster_(cluster),
      search_(search),
      purpose_(purpose),
      standing_{call.setup_pointer(), call.caller(), &cluster} {}

std::unique_ptr<client::Source> ReadAccess::guard(std::unique_ptr<client::Source> source) {
  return std::make_unique<GuardedSource>(*this, std::move(source));
}

bool ReadAccess::may_read(const std::string& topic) {
  const std::scoped_lock lock(mutex_);
  const auto missing = lacking(topic);
  return missing != Permission::Read && missing != Permission::AuditRead;
}

std::optional<Permission> ReadAccess::lacking(const std::string& topic) const {
  for (const Permission permission : {Permission::Read, purpose_.also.value_or(Permission::Read)}) {
    if (!standing_.caller.rights.allows(permission, standing_.cluster->place, topic))
      return permission;
  }
  // The copy holds the whole trail.
  if (is_audit_topic(*standing_.setup, *standing_.cluster, topic) &&
      !standing_.caller.rights.allows_everywhere(Permission::AuditRead)) {
    return Permission::AuditRead;
  }
  return std::nullopt;
}

std::vector<mask::MaskPtr> ReadAccess::masks(const std::string& topic) const {
  return standing_.setup->masks_for(standing_.caller.rights, standing_.cluster->place, topic);
}

Result<> ReadAccess::refuse(std::optional<Permission> needs, const std::string& topic,
                            const Problem& problem) {
  const Refusal refusal{problem.code, needs};
  if (!search_.sort) {
    call_.entry().details.add_if("needs", needed_name(needs));
    blame(call_.entry(), refusal, topic);
  } else if (refused_.insert(topic).second) {
    unrecorded_[refusal].push_back(topic);
  }
  return call_.refuse(problem);
}

void ReadAccess::blame(access::AuditEntry& entry, const Refusal& refusal,
                       const std::string& topic) const {
  // Beside a filter, a second topic may be a piece of that filter which lost its quotes.
  const bool may_be_stray = search_.has_filter() && refusal.needs == Permission::Read &&
                            search_.topics.size() > 1 && search_.topics.front() != topic;
  if (!may_be_stray) name_topic(entry, topic);
}

std::vector<access::AuditEntry> ReadAccess::take_refusals() {
  const std::scoped_lock lock(mutex_);
  std::vector<access::AuditEntry> entries;
  for (const auto& [refusal, topics] : std::exchange(unrecorded_, {})) {
    access::AuditEntry& entry = entries.emplace_back(call_.entry());
    entry.outcome = access::AuditEntry::Outcome::Refused;
    entry.reason = refusal.code;
    entry.details.add_if("needs", needed_name(refusal.needs));
    entry.topics.clear();
    for (const std::string& topic : topics) blame(entry, refusal, topic);
  }
  return entries;
}

void ReadAccess::blame_refusals() {
  const std::scoped_lock lock(mutex_);
  std::optional<Permission> needs;
  for (const auto& [refusal, topics] : std::exchange(unrecorded_, {})) {
    if (!needs) needs = refusal.needs;
    for (const std::string& topic : topics) blame(call_.entry(), refusal, topic);
  }
  call_.entry().details.add_if("needs", needed_name(needs));
}

Result<> ReadAccess::admit(const std::string& topic) {
  if (!client::is_topic_name(topic))
    return fail(Fault::Invalid, "a topic name has only letters, digits, '.', '_' and '-'");
  const std::scoped_lock lock(mutex_);
  if (const auto permission = lacking(topic))
    return refuse(permission, topic, forbidden(*permission, topic));
  if (!purpose_.lossless) return {};
  const auto binding = masks(topic);
  if (binding.empty()) return {};
  return refuse(Permission::ReadUnmasked, topic,
                {.status = 403,
                 .code = "masked",
                 .detail = formatted(
                     "the mask \"{}\" covers topic {}, so passing its stored bytes on takes {}; "
                     "an export as json or csv has the masked text",
                     binding.front()->name, topic, name_of(Permission::ReadUnmasked))});
}

std::optional<Problem> ReadAccess::objection(const mask::Masking& masking,
                                             const filter::CompiledFilter& filter) const {
  Problem problem{.status = 403, .code = "masked"};
  if (search_.max_rate) {
    problem.detail = formatted("a rate would measure the stored bytes, which the mask \"{}\" hides",
                               masking.masks.front()->name);
    problem.member = "maxRate";
    return problem;
  }
  const auto checked = scan::check_masks(masking, search_, filter);
  if (checked) return std::nullopt;

  problem.detail = checked.error().message;
  problem.member = checked.error().field(ErrorField::Member);
  return problem;
}

Result<scan::Decoding> ReadAccess::open(const std::string& topic,
                                        const filter::CompiledFilter& filter) {
  std::unique_lock lock(mutex_);
  const std::vector<mask::MaskPtr> binding = masks(topic);
  lock.unlock();
  SLUICE_TRY(admit(topic));
  // A timeline's entry gets a topic only once that is open.
  if (!search_.sort) name_topic(call_.entry(), topic);

  // Stored bytes need no serdes, nor the registry that picks them, unless they are searched.
  scan::Decoding decoding{.value_chosen = true};
  if (!purpose_.lossless || !binding.empty() || !filter.empty() || search_.key) {
    decoding = SLUICE_TRY(scan::choose_decoding(cluster_.catalog, topic, search_, binding));
  }
  auto problem = decoding.masking ? objection(*decoding.masking, filter) : std::nullopt;

  lock.lock();
  if (!problem && (lacking(topic) || masks(topic) != binding))
    problem = revoked("your access changed");
  if (problem) return fail(refuse(std::nullopt, topic, *problem).error());
  name_topic(call_.entry(), topic);
  opened_.push_back({topic, decoding});
  return decoding;
}

std::vector<OpenedTopic> ReadAccess::take_opened() {
  const std::scoped_lock lock(mutex_);
  const auto first = static_cast<std::ptrdiff_t>(std::exchange(taken_, opened_.size()));
  return {opened_.begin() + first, opened_.end()};
}

std::optional<Problem> ReadAccess::lost() {
  const std::scoped_lock lock(mutex_);
  if (lost_) return lost_;
  auto now = call_.standing(cluster_);
  if (!now) return lost_ = std::move(now).error();
  if (now->setup == standing_.setup && now->caller.roles == standing_.caller.roles)
    return std::nullopt;

  standing_ = *std::move(now);
  for (const auto& [topic, decoding] : opened_) {
    if (const auto permission = lacking(topic))
      return lost_ = revoked(forbidden(*permission, topic).detail);
    // Masks that were lifted leave the read as it was, which shows too little and never too much.
    const auto in_force = [&](const mask::MaskPtr& mask) {
      return decoding.masking && std::ranges::contains(decoding.masking->masks, mask);
    };
    if (!std::ranges::all_of(masks(topic), in_force)) {
      return lost_ = revoked(formatted("the masks on topic {} changed: start it again", topic));
    }
  }
  return std::nullopt;
}

}  // namespace sluice::server

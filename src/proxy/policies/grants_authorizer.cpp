#include "proxy/policies/grants_authorizer.h"

#include <utility>

#include "sluice/format.h"

namespace sluice::proxy::grants {
namespace {

/// The most refusals that a connection logs, so that a client which keeps asking fills neither the
/// log nor memory.
constexpr std::size_t most_logged = 20;
/// Kafka's limit on a topic's name.
constexpr std::size_t longest_topic = 249;

std::string_view verb_of(Operation needed) {
  if (needed == Operation::Any) return "use";
  return needed == Operation::Read ? "read" : "write to";
}

}  // namespace

Authorizer::Authorizer(std::shared_ptr<const ListenerAccess> access, ConnectionMemory& memory,
                       Context& context)
    : access_(std::move(access)),
      rights_(&access_->of(context.principal()).rights),
      memory_(&memory),
      context_(&context) {}

bool Authorizer::holds(Operation needed, const auto& test) const {
  const auto meets = [&](Operation one, access::Permission permission) {
    return (needed == one || needed == Operation::Any) && test(permission);
  };
  return meets(Operation::Read, access::Permission::Read) ||
         meets(Operation::Write, access::Permission::Write) ||
         (!shares_identity() && meets(Operation::Admin, access::Permission::Admin));
}

bool Authorizer::allows(Operation needed, const std::string& topic) const {
  return holds(needed, [&](access::Permission permission) {
    return access_->allows(*rights_, permission, topic);
  });
}

bool Authorizer::allows_somewhere(Operation needed) const {
  return holds(needed, [&](access::Permission permission) {
    return rights_->allows_somewhere(permission, access_->place());
  });
}

bool Authorizer::allows_every_topic(Operation needed) const {
  // A glob that fits the empty name is nothing but stars.
  return allows(needed, "");
}

Later<Done> Authorizer::learn(std::vector<wire::Uuid> ids) {
  if (ids.empty()) return Done{};
  return context_->topic_names(std::move(ids)).then([this](TopicNames found) {
    names_.merge(found);
    return Done{};
  });
}

wire::ErrorCode Authorizer::verdict(Operation needed, const std::string& topic) const {
  if (allows(needed, topic)) return wire::ErrorCode::None;
  log_refusal(formatted("{} topic {}", verb_of(needed), topic.substr(0, longest_topic)));
  return wire::ErrorCode::TopicAuthorizationFailed;
}

wire::ErrorCode Authorizer::verdict(Operation needed, const wire::Uuid& id) const {
  const auto found = names_.find(id);
  const auto error = found == names_.end() ? wire::ErrorCode::UnknownTopicId : found->second.error;
  if (error == wire::ErrorCode::None) return verdict(needed, found->second.name);
  log_refusal(formatted("{} a topic whose id has no known name", verb_of(needed)));
  return error == wire::ErrorCode::TopicAuthorizationFailed ? error
                                                            : wire::ErrorCode::UnknownTopicId;
}

Authorizer Authorizer::quiet() const {
  Authorizer copy = *this;
  copy.quiet_ = true;
  return copy;
}

RequestResult Authorizer::refuse(wire::ErrorCode code, const std::string& what) const {
  log_refusal(what);
  return context_->request_result().error(code, "the proxy does not let this client " + what);
}

void Authorizer::log_refusal(const std::string& what) const {
  auto& logged = memory_->logged;
  if (quiet_ || logged.size() == most_logged || !logged.insert(what).second) return;
  const auto& principal = context_->principal();
  context_->log(
      LogLevel::Warning,
      formatted("{} may not {}{}", principal ? principal->name : "an unknown client", what,
                logged.size() == most_logged ? "; later refusals are not logged" : ""));
}

}  // namespace sluice::proxy::grants

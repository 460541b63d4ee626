#pragma once

#include <algorithm>
#include <iterator>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "proxy/policies/access.h"
#include "sluice/proxy/context.h"
#include "sluice/proxy/message.h"

namespace sluice::proxy::grants {

/// What a client may need to do with a topic.
enum class Operation {
  Read,
  Write,
  Admin,  ///< No client has it where clients act as the proxy.
  Any,    ///< Any of the other three, which is enough to know of a topic.
};

/// What the grants filter remembers of its connection.
struct ConnectionMemory {
  /// The refusals that have been logged.
  std::set<std::string> logged;
  /// The topics that have been let into a share session, which the broker fetches from unasked.
  std::set<wire::Uuid> shared;
};

/// Decides about one message, by the grants that its client has at that moment. It borrows `memory`
/// and `context`, and is for the connection's thread.
class Authorizer {
 public:
  Authorizer(std::shared_ptr<const ListenerAccess> access, ConnectionMemory& memory,
             Context& context);

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] ConnectionMemory& memory() const { return *memory_; }

  [[nodiscard]] bool shares_identity() const { return access_->shares_identity(); }

  [[nodiscard]] bool allows(Operation needed, const std::string& topic) const;
  [[nodiscard]] bool allows_somewhere(Operation needed) const;
  [[nodiscard]] bool allows_every_topic(Operation needed) const;

  /// Looks up the names of topic ids. Await it before asking for a `verdict` on an id.
  Later<Done> learn(std::vector<wire::Uuid> ids);

  template <typename Topic>
  Later<Done> learn(const std::vector<Topic>& topics) {
    std::vector<wire::Uuid> ids;
    if constexpr (requires { Topic::topic_id; }) {
      for (const Topic& topic : topics) {
        if (!topic.topic_id.is_zero()) ids.push_back(topic.topic_id);
      }
    }
    return learn(std::move(ids));
  }

  /// The error for a topic that the client has asked for, or `None`. A denial is logged.
  [[nodiscard]] wire::ErrorCode verdict(Operation needed, const std::string& topic) const;
  /// The error for a topic that is given by id, or `None`. An id with no known name is never
  /// allowed.
  [[nodiscard]] wire::ErrorCode verdict(Operation needed, const wire::Uuid& id) const;

  /// The `verdict` on a topic's entry in a message, which has the id or the name, by its version.
  template <typename Topic>
  [[nodiscard]] wire::ErrorCode verdict_on(Operation needed, const Topic& topic) const {
    if constexpr (requires { topic.name; } || requires { topic.topic; }) {
      if constexpr (requires { topic.topic_id; }) {
        if (!topic.topic_id.is_zero()) return verdict(needed, topic.topic_id);
      }
      if constexpr (requires { topic.name; }) {
        return verdict(needed, topic.name);
      } else {
        return verdict(needed, topic.topic);
      }
    } else {
      return verdict(needed, topic.topic_id);
    }
  }

  /// A copy that logs nothing, for topics that the client has not asked for by name.
  [[nodiscard]] Authorizer quiet() const;

  /// Logs that the client may not do `what`, once for each connection.
  void log_refusal(const std::string& what) const;
  /// Logs that the client may not do `what`, and answers the whole request with `code`.
  [[nodiscard]] RequestResult refuse(wire::ErrorCode code, const std::string& what) const;

 private:
  [[nodiscard]] bool holds(Operation needed, const auto& test) const;

  std::shared_ptr<const ListenerAccess> access_;
  const access::Rights* rights_;
  ConnectionMemory* memory_;
  Context* context_;
  TopicNames names_;
  bool quiet_ = false;
};

/// Takes the topics that the client may not read out of the `topics` of a request, and carries
/// what `answer(topic, code)` makes of each to `add_answers`. The request goes on even with none
/// left, as it may count in a session.
template <typename M, typename Topic, typename Answer>
Later<RequestResult> withhold_unreadable(Request<M> request, std::vector<Topic> M::* topics,
                                         Authorizer& auth, Answer answer) {
  co_await auth.learn(request.body().*topics);
  std::vector<std::invoke_result_t<Answer&, const Topic&, wire::ErrorCode>> answers;
  for (const Topic& topic : request.body().*topics) {
    const wire::ErrorCode code = auth.verdict_on(Operation::Read, topic);
    if (code != wire::ErrorCode::None) answers.push_back(answer(topic, code));
  }
  if (!answers.empty()) {
    std::erase_if(request.edit().*topics, [&](const Topic& topic) {
      return auth.verdict_on(Operation::Read, topic) != wire::ErrorCode::None;
    });
    request.carry(std::move(answers));
  }
  co_return auth.context().forward_request();
}

/// Appends to a response's `topics` the refusals that its request carried.
template <typename M, typename Topic>
ResponseResult add_answers(AnyResponse response, std::vector<Topic> M::* topics) {
  if (auto* answers = response.carried<std::vector<Topic>>()) {
    std::ranges::move(*answers, std::back_inserter(response.edit_as<M>().*topics));
  }
  return {};
}

}  // namespace sluice::proxy::grants

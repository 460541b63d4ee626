#include <sluice/proxy/test_kit.h>
#include <sluice/wire/messages/create_topics.h>
#include <sluice/wire/messages/metadata.h>

#include <iostream>
#include <source_location>

namespace {

using namespace sluice;
using namespace sluice::proxy;

void check(bool holds, std::source_location where = std::source_location::current()) {
  if (!holds) throw std::runtime_error(formatted("the check on line {} failed", where.line()));
}

kit::Listener listener_with_limit(int limit) {
  kit::Listener listener;
  const Setting settings = kit::map({{"prefix", "team."}, {"limit", limit}});
  check(listener.add(kit::linked_plugin(), "topic_quota", settings).has_value());
  return listener;
}

kit::Session ask_for_a_second_topic(kit::Listener& listener) {
  kit::Session session = listener.connect();
  session.negotiate();
  session.send(wire::CreateTopicsRequest{.topics = {{.name = "team.b"}}});

  const auto asked = session.take_request<wire::MetadataRequest>();
  check(session.paused());
  session.answer(asked, {.topics = {{.name = "team.a"}, {.name = "other"}}});
  return session;
}

void refuses_a_topic_over_the_limit() {
  kit::Listener listener = listener_with_limit(1);
  kit::Session session = ask_for_a_second_topic(listener);

  const auto answer = session.take_response<wire::CreateTopicsResponse>();
  check(answer.body.topics.at(0).error_code == wire::ErrorCode::PolicyViolation);
  check(session.at_broker() == 0);
  check(listener.counter("topic_quota", "refused") == 1);
}

void passes_a_topic_within_the_limit() {
  kit::Listener listener = listener_with_limit(2);
  kit::Session session = ask_for_a_second_topic(listener);
  check(session.take_request<wire::CreateTopicsRequest>().body.topics.at(0).name == "team.b");
}

void passes_other_names_without_asking() {
  kit::Session session = listener_with_limit(0).connect();
  session.send(wire::CreateTopicsRequest{.topics = {{.name = "other"}}});
  check(session.take_request<wire::CreateTopicsRequest>().body.topics.at(0).name == "other");
}

void refuses_a_limit_that_is_no_number() {
  const Setting settings = kit::map({{"prefix", "team."}, {"limit", "many"}});
  const Result<> added = kit::Listener().add(kit::linked_plugin(), "topic_quota", settings);
  check(!added && added.error().message.contains("limit must be a whole number"));
}

}  // namespace

int main() try {
  refuses_a_topic_over_the_limit();
  passes_a_topic_within_the_limit();
  passes_other_names_without_asking();
  refuses_a_limit_that_is_no_number();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

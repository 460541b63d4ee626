#include <array>
#include <utility>

#include "server/api/route.h"
#include "server/api/writing.h"

namespace sluice::server {
namespace {

/// Kept low, since the client hears nothing until all records are sent.
constexpr std::int64_t most_repeats = 100'000;

/// The API's names, in the order of `RefusedPart::Part`.
constexpr std::array record_part_members = {"key", "value", "headers", "partition", "timestamp"};

Result<> produce_typed(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  const auto write = SLUICE_TRY(GuardedWrite::admit(call, cluster, call.parameter("topic")));
  SLUICE_TRY(write->take_slot());
  json::Members body = SLUICE_TRY(call.body());
  produce::WriteOptions options = produce::WriteOptions::take_typed(body, most_repeats);
  SLUICE_TRY(call.check(body));
  options.sending.topic = call.parameter("topic");
  const produce::WriteRequest request =
      SLUICE_TRY(write->request(options, produce::Wording::Members));
  SLUICE_TRY(write->open(options.sending));

  std::vector<std::string> warnings;
  produce::WriteObserver observer{
      .warn = [&](std::string_view warning) { warnings.emplace_back(warning); },
      .checked = [&] { return call.record_start(); }};
  if (options.dry_run) observer.preview = [](std::string_view) { return Result<>(); };
  produce::WriteOutcome outcome = write->run(request, std::move(observer));
  if (outcome.error && (outcome.taken == 0 || options.dry_run)) {
    if (!outcome.culprit) return fail(*outcome.error);
    const std::string& choice = write->failed_choice();
    const std::string part = record_part_members.at(std::to_underlying(outcome.culprit->part));
    return call.refuse(*outcome.error, choice.empty() ? part : choice);
  }
  if (const auto recorded = call.record_end(outcome.error); !recorded && !outcome.error)
    outcome.error = recorded.error();
  return reply_written(call, outcome, warnings);
}

}  // namespace

std::vector<Route> produce_routes() {
  return {{"POST", "/clusters/{cluster}/topics/{topic}/records", "produce", produce_typed,
           Body::Records}};
}

}  // namespace sluice::server

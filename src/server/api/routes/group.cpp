#include "server/api/listings.h"
#include "server/api/route.h"

namespace sluice::server {
namespace {

Result<> list_groups(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  SLUICE_TRY(call.check(SLUICE_TRY(call.query())));
  const auto groups = SLUICE_TRY(readable_groups(call, cluster));
  return call.reply(json::Object().add("groups", groups));
}

Result<> show_group(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  SLUICE_TRY(call.check(SLUICE_TRY(call.query())));
  GroupListing group = SLUICE_TRY(readable_group(call, cluster, call.parameter("group")));
  return call.reply(group.summary.add("partitions", group.partitions));
}

}  // namespace

std::vector<Route> group_routes() {
  return {{"GET", "/clusters/{cluster}/groups", "group.list", list_groups},
          {"GET", "/clusters/{cluster}/groups/{group}", "group.show", show_group}};
}

}  // namespace sluice::server

#include <gmock/gmock.h>

#include "app/config/yaml.h"
#include "base/core/strings.h"
#include "base/core/text_file.h"
#include "server/api/route.h"
#include "support/expect.h"

namespace sluice::config {
namespace {

TEST(OpenApi, DescribesExactlyTheRoutesThatAreServed) {
  const std::string path = SLUICE_SOURCE_DIR "/docs/openapi.yaml";
  const YamlNode root = test::must(parse_yaml(test::must(read_text_file(path)), path));
  std::vector<std::string> described;
  for (const YamlNode& item : root.find("paths")->children) {
    for (const YamlNode& operation : item.children) {
      if (operation.key == "parameters") continue;
      described.push_back(formatted("{} {} {} {}", ascii_upper(operation.key), item.key,
                                    operation.find("x-action")->scalar,
                                    operation.find("security") != nullptr));
    }
  }
  std::vector<std::string> served;
  for (const server::Route& route : server::routes()) {
    served.push_back(formatted("{} {} {} {}", route.method, route.path, route.action,
                               route.access == server::RouteAccess::Anyone));
  }
  EXPECT_THAT(served, testing::UnorderedElementsAreArray(described));
}

}  // namespace
}  // namespace sluice::config

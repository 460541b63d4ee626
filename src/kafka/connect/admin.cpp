#include "kafka/connect/admin.h"

#include "kafka/rdkafka/admin.h"

namespace sluice::client {

Result<std::unique_ptr<Admin>> open_admin(const ConnectionSettings& settings) {
  return std::make_unique<rdkafka::RdkafkaAdmin>(SLUICE_TRY(rdkafka::RdkafkaAdmin::open(settings)));
}

}  // namespace sluice::client

#include "kafka/connect/producer.h"

#include "kafka/rdkafka/producer.h"

namespace sluice::client {

Result<std::unique_ptr<Producer>> open_producer(const ConnectionSettings& settings,
                                                const ProducerOptions& options) {
  SLUICE_TRY(check_compression(options));
  return open_rdkafka_producer(settings, options);
}

}  // namespace sluice::client

#include "proxy/chain/served.h"

namespace sluice::proxy {

const wire::Api* find_served(wire::ApiKey key) {
  using enum wire::ApiKey;
  switch (key) {
    // The answers to these hold controllers' addresses, records or whole requests that no filter
    // would see.
    case Vote:
    case BeginQuorumEpoch:
    case EndQuorumEpoch:
    case Envelope:
    case FetchSnapshot:
    case UpdateRaftVoter:
    // Only a controller serves these.
    case AlterPartition:
    case BrokerRegistration:
    case BrokerHeartbeat:
    case AllocateProducerIds:
    case ControllerRegistration:
    case AssignReplicasToDirs:
      return nullptr;
    default:
      return wire::find_api(key);
  }
}

}  // namespace sluice::proxy

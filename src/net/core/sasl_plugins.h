#pragma once

namespace sluice::net {

/// Has Cyrus SASL, through which librdkafka speaks Kerberos, take its plug-ins from beside itself
/// and not from where it was built. $SASL_PATH wins. Call it before any thread starts.
void find_sasl_plugins();

}  // namespace sluice::net

// Opening a connection, logging in, and saying why either failed.
//
// A broker hangs up without a word on TLS that it did not expect, and on a request before a login.
// So does a broker that is restarting. A second connection, which carries no secret, tells them
// apart: only a certain mismatch is `Denied`.

#include <algorithm>
#include <mutex>
#include <set>

#include "base/core/strings.h"
#include "kafka/client/connection.h"
#include "net/core/sasl.h"
#include "sluice/wire/messages/api_versions.h"
#include "sluice/wire/messages/sasl_authenticate.h"
#include "sluice/wire/messages/sasl_handshake.h"

namespace sluice::client {
namespace {

using namespace std::chrono_literals;
using wire::ErrorCode;

constexpr BrokerConnection::Timeout longest_probe = 2s;
/// The first version whose tokens travel in SaslAuthenticate, and so can be refused with a reason.
constexpr wire::Version framed_sasl = 1;

Error with_advice(const Error& error, std::string_view advice) {
  return {error.fault, formatted("{}; {}", error.message, advice)};
}

/// The ports that have answered this process as brokers, with TLS or without. When one of them
/// fails, the address and the protocol are not to blame.
class ProvenPorts {
 public:
  void add(const net::Address& address, bool tls) {
    const std::scoped_lock lock(mutex_);
    ports_.emplace(address, tls);
  }

  bool has(const net::Address& address, bool tls) {
    const std::scoped_lock lock(mutex_);
    return ports_.contains({address, tls});
  }

 private:
  std::mutex mutex_;
  std::set<std::pair<net::Address, bool>> ports_;
};

ProvenPorts& proven_ports() {
  // Never destroyed, as threads may still be connecting at exit.
  static auto* const ports = new ProvenPorts();
  return *ports;
}

/// The failure of a connection to a broker that has answered before.
Error known_broker_failure(const Error& error, const net::BlockingStream& stream) {
  if (stream.timed_out()) return error.within("it stopped answering");
  return with_advice(error, "it may be restarting");
}

/// A broker's own words, short and safe for a terminal.
std::string printable(std::string text) {
  text.resize(std::min<std::size_t>(text.size(), 300));
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

std::unexpected<Error> refused_login(std::string_view mechanism, std::string_view cause) {
  return fail(Fault::Denied, "SASL {} authentication failed{}; check {}", mechanism,
              cause.empty() ? "" : formatted(" ({})", cause),
              mechanism == "OAUTHBEARER" ? "the OAuth settings" : "the user name and password");
}

Result<> check_mechanism(const wire::SaslHandshakeResponse& response, std::string_view mechanism) {
  switch (response.error_code) {
    case ErrorCode::None:
      return {};
    case ErrorCode::UnsupportedSaslMechanism:
      return fail(Fault::Denied,
                  "the SASL mechanism {} is not enabled there; set sasl.mechanism to one of: {}",
                  mechanism, printable(join(response.mechanisms, ", ")));
    case ErrorCode::IllegalSaslState:
      return fail(Fault::Denied,
                  "it takes no SASL login on this port; set security.protocol to PLAINTEXT or SSL");
    default:
      return fail(wire::to_error(response.error_code));
  }
}

}  // namespace

Result<std::unique_ptr<BrokerConnection>> BrokerConnection::open(const net::Address& address,
                                                                 const ConnectionSettings& settings,
                                                                 const net::CancelSignal& cancel,
                                                                 Timeout timeout) {
  if (settings.librdkafka_only) return fail(Fault::Unsupported, "{}", *settings.librdkafka_only);
  auto dialled = dial({address, settings.client_id, settings.tls, settings.sasl, &cancel}, timeout);
  if (!dialled) return fail(dialled.error().within("cannot reach broker " + address.to_string()));
  auto connection = std::make_unique<BrokerConnection>(*std::move(dialled));
  if (settings.tls) {
    const auto secured = connection->stream_.start_tls(*settings.tls, timeout);
    if (!secured) return fail(connection->explain_handshake(secured.error(), timeout));
  }
  if (const auto greeted = connection->learn_versions(timeout); !greeted) {
    return fail(connection->explain_greeting(greeted.error()));
  }
  proven_ports().add(address, settings.tls != nullptr);
  if (const auto logged_in = connection->log_in(timeout); !logged_in) {
    return fail(connection->named(logged_in.error()));
  }
  return connection;
}

Result<BrokerConnection> BrokerConnection::dial(const Peer& peer, Timeout timeout) {
  auto stream = SLUICE_TRY(net::BlockingStream::connect(peer.address, *peer.cancel, timeout));
  return BrokerConnection(peer, std::move(stream));
}

Result<BrokerConnection> BrokerConnection::probe(const net::TlsContext* tls,
                                                 Timeout timeout) const {
  timeout = std::min(timeout, longest_probe);
  BrokerConnection second = SLUICE_TRY(dial(peer_, timeout));
  if (tls != nullptr) SLUICE_TRY(second.stream_.start_tls(*tls, timeout));
  SLUICE_TRY(second.learn_versions(timeout));
  return second;
}

Result<> BrokerConnection::learn_versions(Timeout timeout) {
  const wire::ApiVersionsRequest request{.client_software_name = "sluice",
                                         .client_software_version = SLUICE_VERSION};
  Buffer buffer;
  auto answer = exchange(request, wire::ApiVersionsRequest::max_version, buffer, timeout);
  // Not every broker that speaks Kafka's protocol lays its refusal out as Kafka does.
  const bool garbled = !answer && answer.error().fault == Fault::Corrupt;
  if (garbled || (answer && answer->error_code == ErrorCode::UnsupportedVersion)) {
    auto second = exchange(request, 0, buffer, timeout);
    if (second || !garbled || second.error().fault == Fault::Cancelled) answer = std::move(second);
  }
  const auto response = SLUICE_TRY(std::move(answer));
  if (response.error_code != ErrorCode::None) return fail(wire::to_error(response.error_code));
  for (const auto& api : response.api_keys) {
    versions_[wire::ApiKey{api.api_key}] = {api.min_version, api.max_version};
  }
  return {};
}

Result<> BrokerConnection::log_in(Timeout timeout) {
  if (!peer_.sasl) return {};
  SLUICE_TRY(common_version(wire::ApiKey::SaslHandshake, {framed_sasl, framed_sasl}));
  const auto login = SLUICE_TRY(peer_.sasl->begin(*peer_.cancel, timeout));
  const wire::SaslHandshakeRequest request{.mechanism = std::string(peer_.sasl->mechanism())};
  Buffer buffer;
  const auto response = SLUICE_TRY(exchange(request, framed_sasl, buffer, timeout));
  SLUICE_TRY(check_mechanism(response, request.mechanism));
  const auto outcome = authenticate(*login, timeout);
  if (outcome || !stream_.hung_up()) return outcome;
  return fail(with_advice(outcome.error(), "it may be restarting, or have refused the SASL login"));
}

Result<> BrokerConnection::authenticate(net::SaslExchange& login, Timeout timeout) {
  using Request = wire::SaslAuthenticateRequest;
  const auto version =
      SLUICE_TRY(common_version(Request::api_key, {Request::min_version, Request::max_version}));
  const std::string_view mechanism = peer_.sasl->mechanism();
  Buffer buffer;
  for (std::optional<std::string> message = login.first(); message;) {
    const auto sent = Clock::now();
    const auto response =
        SLUICE_TRY(exchange(Request{.auth_bytes = *std::move(message)}, version, buffer, timeout));
    if (response.error_code == ErrorCode::SaslAuthenticationFailed) {
      const std::string cause = response.error_message.value_or("");
      return refused_login(mechanism, cause.contains(login.secret()) ? "" : printable(cause));
    }
    if (response.error_code != ErrorCode::None) return fail(wire::to_error(response.error_code));
    auto reply = login.next(response.auth_bytes);
    if (!reply) return refused_login(mechanism, reply.error().message);
    message = *std::move(reply);
    const Timeout lifetime = std::min<Timeout>(Timeout(response.session_lifetime_ms), 8760h);
    renew_at_ = lifetime > 0ms ? std::optional(sent + (lifetime * 4 / 5)) : std::nullopt;
  }
  return {};
}

Result<> BrokerConnection::renew_session(Timeout timeout) {
  if (!renew_at_ || Clock::now() < *renew_at_) return {};
  auto renewed = log_in(timeout);
  if (renewed) return {};
  // A broker has reasons to refuse a second login that a new connection does not share.
  if (renewed.error().fault != Fault::Cancelled) renewed.error().fault = Fault::Unavailable;
  return fail(named(renewed.error().within("logging in again")));
}

Error BrokerConnection::explain_handshake(const Error& error, Timeout timeout) const {
  if (error.fault != Fault::Unavailable) return named(error);
  if (stream_.certificate_requested() || stream_.timed_out()) return explain_greeting(error);
  if (stream_.hung_up() && probe(nullptr, timeout)) {
    return named({Fault::Denied,
                  "it speaks plain text, not TLS; set security.protocol to PLAINTEXT or "
                  "SASL_PLAINTEXT, or use its TLS port"});
  }
  if (proven_ports().has(peer_.address, true)) return named(known_broker_failure(error, stream_));
  return named(with_advice(error.within("in the TLS handshake"),
                           "it may be restarting, or this may not be a TLS port"));
}

Error BrokerConnection::explain_greeting(const Error& error) const {
  if (error.fault == Fault::Corrupt) return named({Fault::Denied, "it is not a Kafka port"});
  if (error.fault != Fault::Unavailable) return named(error);
  if (stream_.hung_up() && stream_.certificate_requested()) {
    return named(with_advice(error,
                             "it may be restarting, or want a TLS client certificate that it "
                             "trusts (ssl.keystore.location)"));
  }
  if (proven_ports().has(peer_.address, peer_.tls != nullptr))
    return named(known_broker_failure(error, stream_));
  if (stream_.timed_out()) {
    return named(with_advice(error,
                             "it takes connections, so it is a broker that stopped answering, or "
                             "some other service"));
  }
  return named(with_advice(error, peer_.tls
                                      ? "it may be restarting, or this may not be a Kafka port"
                                      : "it may be restarting, expect TLS (security.protocol), "
                                        "or this may not be a Kafka port"));
}

Error BrokerConnection::explain_call(const Error& error, Timeout timeout) const {
  if (stream_.timed_out()) return named(known_broker_failure(error, stream_));
  if (served_ || peer_.sasl || !stream_.hung_up()) return named(error);
  // Asked for no mechanism, a port that wants a login lists its own.
  Buffer buffer;
  const auto offer = probe(peer_.tls.get(), timeout).and_then([&](BrokerConnection&& second) {
    return second.exchange(wire::SaslHandshakeRequest(), framed_sasl, buffer,
                           std::min(timeout, longest_probe));
  });
  if (!offer || offer->error_code != ErrorCode::UnsupportedSaslMechanism ||
      offer->mechanisms.empty()) {
    return named(error);
  }
  return named({Fault::Denied, formatted("it wants a SASL login; set security.protocol to {}, and "
                                         "sasl.mechanism to one of: {}",
                                         peer_.tls ? "SASL_SSL" : "SASL_PLAINTEXT",
                                         printable(join(offer->mechanisms, ", ")))});
}

}  // namespace sluice::client

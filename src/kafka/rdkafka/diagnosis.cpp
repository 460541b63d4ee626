#include "kafka/rdkafka/diagnosis.h"

#include <openssl/x509.h>

#include <algorithm>
#include <initializer_list>

namespace sluice::client::rdkafka {
namespace {

/// A report reads "ssl://HOST:PORT/ID: DETAIL (after 3ms in state STATE)", or is only a detail.
struct Report {
  std::string broker = "the broker";
  std::string_view detail;
};

Report take_apart(std::string_view text) {
  Report report;
  if (const auto colon = text.find(": "); colon != std::string_view::npos) {
    std::string_view name = text.substr(0, colon);
    if (const auto scheme = name.find("://"); scheme != std::string_view::npos) {
      name.remove_prefix(scheme + 3);
    }
    if (name.contains('/') && !name.contains(' ')) {
      report.broker = "the broker at " + std::string(name.substr(0, name.find('/')));
      text.remove_prefix(colon + 2);
    }
  }
  report.detail = text.substr(0, text.find(" (after "));
  return report;
}

std::string_view last_clause(std::string_view text) {
  const auto colon = text.rfind(": ");
  return colon == std::string_view::npos ? text : text.substr(colon + 2);
}

}  // namespace

Diagnosis diagnose(std::string_view text, int certificate_error, bool answered) {
  const auto [broker, detail] = take_apart(text);
  const auto says = [&](std::initializer_list<std::string_view> phrases) {
    return std::ranges::any_of(phrases, [&](auto phrase) { return text.contains(phrase); });
  };
  const auto refused = [](std::string message, std::string_view quoted = {}) {
    return Diagnosis{
        Diagnosis::Kind::Refused, {Fault::Denied, std::move(message)}, std::string(quoted)};
  };
  const auto mismatch = [](std::string message, std::string_view quoted = {}) {
    return Diagnosis{
        Diagnosis::Kind::Mismatch, {Fault::Unavailable, std::move(message)}, std::string(quoted)};
  };
  const bool cut_off = says({"Disconnected", "transport failure", "reset by peer", "Broken pipe",
                             "unexpected eof", "closed by peer"});
  const bool timed_out = says({"imed out"});

  if (says({"certificate verify failed"})) {
    if (certificate_error == X509_V_ERR_HOSTNAME_MISMATCH ||
        certificate_error == X509_V_ERR_IP_ADDRESS_MISMATCH) {
      return refused("the TLS certificate of " + broker + " is for another host name");
    }
    return refused("the TLS certificate of " + broker +
                   " is not trusted: " + X509_verify_cert_error_string(certificate_error));
  }
  if (says({"alert certificate", "alert bad certificate", "alert unknown ca"})) {
    return refused(broker + " wants a TLS client certificate that it trusts");
  }
  if (says({"Unsupported SASL mechanism"})) {
    return refused(broker + " does not offer this SASL mechanism; it offers", last_clause(detail));
  }
  if (says({"not valid in current SASL state"})) {
    return refused(broker + " takes no SASL login on this port; check security.protocol");
  }
  if (says({"SASL authentication error"}) && !cut_off && !timed_out) {
    return refused("SASL authentication failed: " + broker + " refused the login");
  }
  if (says({"Failed to initialize SASL", "Failed to acquire SASL"}) && !cut_off) {
    return refused("SASL authentication failed", detail);
  }
  if (cut_off && says({"in state UP"})) {
    return mismatch(broker + " hung up: it may want a SASL login; check security.protocol");
  }
  if (says({"SSL_HANDSHAKE"}) && !timed_out) {
    if (cut_off || says({"wrong version number", "packet length too long"})) {
      return mismatch(broker + " does not seem to speak TLS; check security.protocol");
    }
    return mismatch("the TLS handshake with " + broker + " failed", detail);
  }
  if (says({"APIVERSION_QUERY"}) && (cut_off || says({"Invalid response size"}))) {
    return mismatch(says({"ssl://"})
                        ? broker + " hung up: it may want a TLS client certificate"
                        : broker + " hung up: it may expect TLS; check security.protocol");
  }
  // librdkafka puts an unanswered greeting down to the broker's version.
  if (timed_out && !says({"in state CONNECT", "Connect to", "Failed to connect"})) {
    const std::string doubt = answered ? "" : ", or is some other service";
    return {Diagnosis::Kind::Unreachable,
            {Fault::Unavailable, broker + " stopped answering" + doubt}};
  }
  const std::string_view cause =
      says({"Failed to resolve"}) ? "its host name does not resolve" : last_clause(detail);
  Error error{Fault::Unavailable, "cannot reach " + broker};
  if (cause.contains("receive.message.max.bytes"))
    error = error.with(ErrorField::Code, response_too_large);
  return {Diagnosis::Kind::Unreachable, std::move(error), std::string(cause)};
}

}  // namespace sluice::client::rdkafka

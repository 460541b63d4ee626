#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "base/core/strings.h"
#include "base/core/text_file.h"
#include "net/core/tls.h"

namespace sluice::net {
namespace {

/// Trusts nobody: it is always there, holds no certificate, and only root can add one.
constexpr const char* bare_folder = "/";

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Only its certificates. They are not parsed, since most commands never need them.
std::string pem_of_file(const std::string& path) {
  constexpr std::string_view begin = "-----BEGIN CERTIFICATE-----";
  constexpr std::string_view end = "-----END CERTIFICATE-----";
  const std::string text = read_file(path).value_or("");
  std::string pem;
  for (std::size_t at = text.find(begin); at != std::string::npos; at = text.find(begin, at)) {
    const std::size_t last = text.find(end, at);
    if (last == std::string::npos) break;
    pem += text.substr(at, last + end.size() - at) + '\n';
    at = last;
  }
  return pem;
}

/// Such as "5ed36f99.0". OpenSSL believes no other file of a folder.
bool is_hashed(std::string_view name) {
  constexpr std::size_t dot = 8;
  return name.find_first_not_of("0123456789abcdef") == dot && name[dot] == '.' &&
         parse_integer<unsigned>(name.substr(dot + 1));
}

std::string pem_of_folder(const std::filesystem::path& folder) {
  std::string pem;
  std::error_code failure;
  for (std::filesystem::directory_iterator at(folder, failure), end; !failure && at != end;
       at.increment(failure)) {
    if (is_hashed(at->path().filename().native())) pem += pem_of_file(at->path());
  }
  return pem;
}

bool readable(const std::string& path) { return ::access(path.c_str(), R_OK) == 0; }

/// libcurl and librdkafka take one location, so several are read here.
Trust named_trust(const std::string& file, const std::string& folders) {
  if (folders.empty() && readable(file)) return {.location = file};
  std::string pem = pem_of_file(file);
  for (const std::string_view folder : split(folders, ':')) pem += pem_of_folder(folder);
  return pem.empty() ? Trust{.location = bare_folder} : Trust{.pem = std::move(pem)};
}

}  // namespace

bool Trust::is_folder() const {
  std::error_code ignored;
  return std::filesystem::is_directory(location, ignored);
}

std::string Trust::to_pem() const {
  if (location.empty()) return pem;
  return is_folder() ? pem_of_folder(location) : pem_of_file(location);
}

Trust system_trust() {
  const std::string file = variable("SSL_CERT_FILE");
  const std::string folders = variable("SSL_CERT_DIR");
  if (!file.empty() || !folders.empty()) return named_trust(file, folders);
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem", "/etc/ssl/certs"}) {
    if (readable(path)) return {.location = path};
  }
  return {.location = bare_folder};
}

}  // namespace sluice::net

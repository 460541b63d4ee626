#include "net/core/sasl.h"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

namespace sluice::net {
namespace {

class PlainExchange final : public SaslExchange {
 public:
  explicit PlainExchange(SaslCredentials credentials) : credentials_(std::move(credentials)) {}

  std::string first() override {
    return '\0' + credentials_.username + '\0' + credentials_.password;
  }
  Result<std::optional<std::string>> next(Bytes /*answer*/) override { return std::nullopt; }
  [[nodiscard]] std::string_view secret() const override { return credentials_.password; }

 private:
  SaslCredentials credentials_;
};

class PlainLogin final : public SaslLogin {
 public:
  explicit PlainLogin(SaslCredentials credentials) : credentials_(std::move(credentials)) {}

  [[nodiscard]] std::string_view mechanism() const override { return "PLAIN"; }
  [[nodiscard]] Result<std::unique_ptr<SaslExchange>> begin(
      const CancelSignal& /*cancel*/, std::chrono::milliseconds /*timeout*/) const override {
    return std::make_unique<PlainExchange>(credentials_);
  }

 private:
  SaslCredentials credentials_;
};

}  // namespace

std::shared_ptr<const SaslLogin> plain_login(SaslCredentials credentials) {
  return std::make_shared<PlainLogin>(std::move(credentials));
}

void find_sasl_plugins() {
  const void* const function = ::dlsym(RTLD_DEFAULT, "sasl_client_init");
  Dl_info library{};
  if (function == nullptr || ::dladdr(function, &library) == 0) return;
  const auto folder = std::filesystem::path(library.dli_fname).replace_filename("sasl2");
  if (std::error_code ignored; std::filesystem::is_directory(folder, ignored)) {
    ::setenv("SASL_PATH", folder.c_str(), /*replace=*/0);
  }
}

}  // namespace sluice::net

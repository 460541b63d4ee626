#include "net/core/sasl_plugins.h"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

namespace sluice::net {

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

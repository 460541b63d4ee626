#include "proxy/runtime/plugins.h"

#include <dlfcn.h>

#include <filesystem>

#include "proxy/chain/configured_filter.h"
#include "sluice/proxy/plugin.h"

namespace sluice::proxy {
namespace {

constexpr std::string_view rebuild = "build it again with this release's headers";

/// Why `dlopen` failed, without the path that it starts with.
std::string loader_complaint(const std::string& file) {
  std::string_view text = dlerror();
  if (text.starts_with(file + ": ")) text.remove_prefix(file.size() + 2);
  // A plug-in for another release can fail on one of Sluice's symbols before its ABI can be read.
  if (text.starts_with("undefined symbol: _ZN") && text.contains("6sluice")) {
    return formatted("{}; {}", text, rebuild);
  }
  return std::string(text);
}

Result<> check_abi(const Abi& theirs) {
  const Abi ours;
  if (theirs.version != ours.version) {
    return fail(Fault::Unsupported, "it has ABI version {}, and this proxy has {}; {}",
                theirs.version, ours.version, rebuild);
  }
  if (theirs.messages != ours.messages) {
    return fail(Fault::Unsupported, "it has other definitions of Kafka's messages; {}", rebuild);
  }
  if (theirs.library != ours.library) {
    return fail(Fault::Unsupported,
                "it was built with another C++ standard library, or in its debug mode");
  }
  return {};
}

Result<> load(const std::string& path, Registry& registry) {
  std::error_code error;
  // For a bare name, the loader would search the system's libraries.
  const std::string file = std::filesystem::canonical(path, error);
  if (error == std::errc::no_such_file_or_directory) {
    return fail(Fault::NotFound, "there is no such file");
  }
  if (error) return fail(Fault::Io, "cannot read it: {}", error.message());
  if (!std::filesystem::is_regular_file(file, error))
    return fail(Fault::Invalid, "it is not a file");

  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    return fail(Fault::Invalid, "cannot load it as a shared library: {}", loader_complaint(file));
  }
  const void* abi = dlsym(library, "sluice_plugin_abi");
  void* entry = dlsym(library, "sluice_plugin_register");
  if (!abi || !entry) return fail(Fault::Invalid, "it has no SLUICE_PLUGIN");
  SLUICE_TRY(check_abi(*static_cast<const Abi*>(abi)));

  Registry extended = registry;
  try {
    reinterpret_cast<decltype(&sluice_plugin_register)>(entry)(extended);
  } catch (...) {
    return fail(Fault::Invalid, "cannot register its filters: {}", describe_current_exception());
  }
  registry = std::move(extended);
  return {};
}

}  // namespace

Result<> load_plugin(const std::string& path, Registry& registry) {
  return load(path, registry).transform_error([&](const Error& error) {
    return error.within("the plug-in " + path);
  });
}

}  // namespace sluice::proxy

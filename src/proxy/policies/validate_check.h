#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/schema/codec.h"
#include "formats/registry/registry.h"

namespace sluice::proxy {

/// One thread's test of keys or values. A refusal names the field and the cause, and holds no
/// record content.
class Check {
 public:
  virtual ~Check() = default;
  virtual Result<> run(Bytes bytes) = 0;
};

/// What keys or values have to be. Immutable, and shared between threads.
class Format {
 public:
  virtual ~Format() = default;

  /// The format has to outlive it.
  [[nodiscard]] virtual std::unique_ptr<Check> check() const = 0;
};

using FormatPtr = std::shared_ptr<const Format>;

/// Well-formed JSON in UTF-8.
FormatPtr json_format();

/// `file` is `FILE.avsc`, `FILE.proto[:Message]`, or a JSON Schema's `FILE.json`.
Result<FormatPtr> file_format(const std::string& file, const std::vector<std::string>& proto_paths);

/// For what follows the schema id. `references` are all that `schema` refers to.
Result<FormatPtr> registered_format(const registry::Schema& schema,
                                    std::span<const schema::Source> references);

}  // namespace sluice::proxy

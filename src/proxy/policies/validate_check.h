#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/registry/registry.h"
#include "formats/schema/codec.h"

namespace sluice::proxy {

/// One thread's test of keys or values. A refusal names the field and the cause, and holds no
/// record content.
class FormatValidator {
 public:
  virtual ~FormatValidator() = default;
  virtual Result<> run(Bytes bytes) = 0;
};

/// What keys or values have to be. Immutable, and shared between threads.
class RequiredFormat {
 public:
  virtual ~RequiredFormat() = default;

  /// The format has to outlive it.
  [[nodiscard]] virtual std::unique_ptr<FormatValidator> check() const = 0;
};

using FormatPtr = std::shared_ptr<const RequiredFormat>;

/// Well-formed JSON in UTF-8.
FormatPtr json_format();

/// `file` is `FILE.avsc`, `FILE.proto[:Message]`, or a JSON Schema's `FILE.json`.
Result<FormatPtr> file_format(const std::string& file, const std::vector<std::string>& proto_paths);

/// For what follows the schema id. `references` are all that `schema` refers to.
Result<FormatPtr> registered_format(const registry::RegisteredSchema& schema,
                                    std::span<const schema::SchemaSource> references);

}  // namespace sluice::proxy

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "formats/protobuf/plan.h"
#include "formats/schema/codec.h"
#include "sluice/result.h"

namespace sluice::protobuf {

/// Where a schema's imports come from, ahead of the built-in ones.
struct Imports {
  /// The file that is imported as `name`, if there is one. Errors call it by its
  /// `SchemaSource::name`.
  std::function<Result<std::optional<schema::SchemaSource>>(const std::string& name)> find;
  /// Ends the sentence `the import "NAME"` when there is none.
  std::string_view missing;
};

/// The text of a file that Confluent's serializers import without registering it, other than those
/// that libprotobuf holds.
std::optional<std::string> common_file(std::string_view name);

/// Compiles `.proto` text, or a `FileDescriptorProto` in Base64, which defines at least one message
/// or has one public import that does.
Result<std::shared_ptr<const ProtoPlan>> load_schema(const schema::SchemaSource& root,
                                                     const Imports& imports);

}  // namespace sluice::protobuf

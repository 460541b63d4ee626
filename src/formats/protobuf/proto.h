#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "formats/schema/codec.h"
#include "sluice/result.h"

namespace sluice::protobuf {

/// The codec of what follows the schema id in the registry's wire format: the indexes of a message
/// type in `schema`, then such a message. `references` are the files that it imports, at any depth;
/// the well-known ones are built in. It writes the type that `subject` is named after, alone or
/// behind `TOPIC-`, and otherwise the file's first.
Result<schema::CodecPtr> compile_indexed(const schema::SchemaSource& schema,
                                         std::span<const schema::SchemaSource> references = {},
                                         std::string_view subject = {});

/// The codec of bare messages of one type of a local file: `message`, or else the file's first.
/// Imports are looked for in `folders`, then beside the file and in the folders above it. `saw` is
/// shown the text of each file that is read.
Result<schema::CodecPtr> compile_file(const std::string& path, std::string_view message,
                                      std::span<const std::string> folders,
                                      const std::function<void(std::string_view)>& saw = {});

}  // namespace sluice::protobuf

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sluice::protobuf {

/// The text of a file that Confluent's serializers import without registering it, other than those
/// that libprotobuf holds.
std::optional<std::string> common_file(std::string_view name);

}  // namespace sluice::protobuf

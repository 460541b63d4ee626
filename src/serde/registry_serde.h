#pragma once

#include <memory>
#include <string_view>

#include "codec/codec.h"
#include "serde/serde.h"

namespace sluice::serde {

class RegistrySchemas;

inline constexpr std::string_view registry_name = "registry";

/// Reads the Schema Registry's wire format, each record by the schema that it names. Writing takes
/// a subject: see `RegistrySchemas::writer`.
SerdePtr registry_serde(std::shared_ptr<RegistrySchemas> schemas, codec::Style style = {});

}  // namespace sluice::serde

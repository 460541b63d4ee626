#pragma once

#include <span>

#include "formats/schema/codec.h"
#include "sluice/result.h"

namespace sluice::avro {

/// The codec of Avro's binary encoding under `schema`. `references` define named types that it
/// uses, each after those that it uses itself.
Result<schema::CodecPtr> compile(const schema::SchemaSource& schema,
                                 std::span<const schema::SchemaSource> references = {});

/// The codec of what follows the schema id in the registry's wire format. It differs from
/// `compile` only for the schema `bytes`, which Confluent's serializers store without a length.
Result<schema::CodecPtr> compile_framed(const schema::SchemaSource& schema,
                                        std::span<const schema::SchemaSource> references = {});

}  // namespace sluice::avro

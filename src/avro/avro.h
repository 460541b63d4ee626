#pragma once

#include <span>

#include "codec/codec.h"
#include "sluice/result.h"

namespace sluice::avro {

/// The codec of Avro's binary encoding under `schema`. `references` define named types that it
/// uses, each after those that it uses itself.
Result<codec::CodecPtr> compile(const codec::Source& schema,
                                std::span<const codec::Source> references = {});

}  // namespace sluice::avro

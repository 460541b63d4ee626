#pragma once

#include "formats/schema/codec.h"

namespace sluice::avro {

/// `sized`, which is the codec of the schema `bytes`, for data that has no length in front.
schema::CodecPtr without_length(schema::CodecPtr sized);

}  // namespace sluice::avro

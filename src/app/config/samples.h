#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/config/background_call.h"
#include "base/json/node.h"
#include "formats/schema/shape.h"
#include "formats/serde/catalog.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::config {

/// The member names of one document, and none of its values.
struct DocumentShape {
  /// An array's elements are merged, and JSON in a string takes the string's place.
  schema::Shape shape;
  /// Equal for documents that have the same members in the same order.
  std::string layout;
};

/// Nothing for a scalar, and for a document with thousands of names or levels.
std::optional<DocumentShape> shape_of_document(json::Node root);

/// The member names in a topic's newest records, with one shape for each layout.
struct TopicSample {
  [[nodiscard]] const std::vector<schema::Shape>& of(serde::Side side) const {
    return side == serde::Side::Key ? keys : values;
  }

  std::vector<schema::Shape> keys;
  std::vector<schema::Shape> values;
  /// Why some of the records were not read.
  std::optional<std::string> gap;
};

struct SampleRequest {
  std::vector<client::Topic> topics;
  /// When sampling stops and gives what it has.
  Deadline deadline;
  /// False passes over records in the registry's framing, so that a registry that is down is not
  /// waited for.
  bool asks_registry = true;
};

/// For each topic, the last 50 offsets of up to three partitions, decoded as masks see them.
Result<std::vector<TopicSample>> read_samples(client::Source& source, const serde::Catalog& catalog,
                                              const SampleRequest& request);

}  // namespace sluice::config

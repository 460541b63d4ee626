#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <vector>

#include "base/json/build.h"
#include "base/json/members.h"
#include "engine/produce/produce.h"
#include "formats/serde/catalog.h"
#include "sluice/result.h"

namespace sluice::produce {

/// What a user asks of a write, with its texts as they were typed. The command line and the API
/// both make one.
struct WriteOptions {
  using Text = std::optional<std::string>;

  struct Header {
    std::string name;
    Text value;
  };

  /// What is wrong with the options, and the API's name for the member at fault.
  struct Refusal {
    std::string member;
    Error error;
  };

  /// Reads the API's `ProduceRequest`.
  static WriteOptions take_typed(json::Members& members, std::int64_t most_repeats);
  /// Reads the API's `UploadOptions`.
  static WriteOptions take_upload(json::Members& members, std::int64_t most_repeats);
  /// Writes the API's `UploadOptions`, which have no schema files.
  [[nodiscard]] json::Object upload_json() const;

  [[nodiscard]] bool typed() const { return value || null_value; }

  /// Checks the options. The request's feed, serdes and format sources are left unset.
  [[nodiscard]] std::expected<WriteRequest, Refusal> request(Wording wording) const;

  /// One side's serde, from a catalog that already has `key_serde` and `value_serde` in it.
  [[nodiscard]] EncoderSettings encoder_settings(const serde::Catalog& catalog, serde::Side side,
                                                 serde::SubjectHints hints = {}) const;

  [[nodiscard]] const serde::SerdeChoice& choice(serde::Side side) const {
    return side == serde::Side::Key ? key_serde : value_serde;
  }

  /// The producer's options, which name the topic.
  client::ProducerOptions sending;

  Text key;
  Text value;
  bool null_key = false;
  bool null_value = false;
  std::optional<std::uint64_t> repeat;
  std::vector<Header> headers;

  Text input;
  /// The delimiter itself, with escapes such as `\t` resolved.
  Text key_delimiter;
  bool binary = false;
  Text encoding;
  bool as_values = false;
  Text key_field;
  Text csv_delimiter;
  std::optional<std::uint64_t> skip_lines;
  Text empty_value;
  bool stream = false;
  /// The input is a file, and so is checked whole first.
  bool whole = false;

  std::optional<client::PartitionId> partition;
  bool keep_partitions = false;
  std::optional<Timestamp> timestamp;
  bool restamp = false;
  bool keep_timestamps = false;
  bool force = false;
  bool lenient = false;
  serde::SerdeChoice key_serde;
  serde::SerdeChoice value_serde;
  std::optional<double> rate;
  bool dry_run = false;
};

/// Records per second, such as "500" or "0.2/s".
Result<double> parse_rate(std::string_view text);

}  // namespace sluice::produce

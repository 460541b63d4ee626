#include "engine/produce/recent.h"

#include <algorithm>

#include "engine/record/record.h"
#include "engine/scan/read.h"
#include "formats/serde/registry_serde.h"
#include "kafka/direct/source.h"
#include "kafka/rdkafka/source.h"

namespace sluice::produce {
namespace {

constexpr std::uint64_t sample_size = 20;
constexpr std::chrono::seconds sample_patience{5};

/// What stands for a key or a value on its way from the worker. Above these, it is a schema id.
enum Sign : std::int32_t { NullSign = -3, OtherSign = -2, JsonSign = -1, HeaderSign = 0 };

class SignRenderer final : public scan::Renderer {
 public:
  Result<> render(record::RecordView& record, std::string& out) override {
    const auto headers = SLUICE_TRY(record.headers());
    append_big_endian(out, sign_of(record.key().bytes(), headers, serde::Side::Key));
    append_big_endian(out, sign_of(record.value().bytes(), headers, serde::Side::Value));
    return {};
  }

 private:
  std::int32_t sign_of(NullableBytes bytes, std::span<const wire::RawHeader> headers,
                       serde::Side side) {
    if (!bytes) return NullSign;
    if (serde::looks_registry_framed(*bytes)) return load_big_endian<std::int32_t>(&(*bytes)[1]);
    if (has_marker_header(headers, side)) return HeaderSign;
    const bool is_json =
        json::starts_like_container(*bytes) && parser_.parse(*bytes).value_or(std::nullopt);
    return is_json ? JsonSign : OtherSign;
  }

  json::Parser parser_;
};

class SignCounter final : public scan::Sink {
 public:
  explicit SignCounter(const std::function<bool()>& cancelled) : cancelled_(cancelled) {}

  std::unique_ptr<scan::Renderer> renderer() override { return std::make_unique<SignRenderer>(); }

  Result<> write(std::string_view rendered) override {
    for (std::size_t at = 0; at < rendered.size(); at += 2 * sizeof(Sign)) {
      count(load_big_endian<std::int32_t>(&rendered[at]), recent.keys);
      count(load_big_endian<std::int32_t>(&rendered[at + sizeof(Sign)]), recent.values);
    }
    return {};
  }

  bool tick(const scan::Progress& /*progress*/) override { return !cancelled_(); }

  RecentFormats recent;

 private:
  static void count(std::int32_t sign, FormatCensus& formats) {
    if (sign != NullSign) ++formats.all;
    if (sign == JsonSign) ++formats.json;
    if (sign >= HeaderSign) ++formats.framed;
    if (sign > HeaderSign) formats.ids.insert(sign);
  }

  const std::function<bool()>& cancelled_;
};

}  // namespace

bool has_marker_header(std::span<const wire::RawHeader> headers, serde::Side side) {
  return std::ranges::contains(headers, serde::marker_header_name(side), &wire::RawHeader::name);
}

RecentFormats sample_recent(const client::ConnectionSettings& settings, const std::string& topic,
                            const std::function<bool()>& cancelled,
                            std::optional<std::size_t> memory) {
  const scan::SourceOpener librdkafka = [&] { return client::open_rdkafka_source(settings); };
  const auto source =
      settings.librdkafka_only ? librdkafka() : client::open_direct_source(settings);
  if (!source) return {};
  scan::ReadRequest request;
  request.topics = {topic};
  request.newest = true;
  request.recent = sample_size;
  request.max_time = request.patience = sample_patience;
  request.workers = 1;
  request.memory = memory;
  SignCounter counter(cancelled);
  std::ignore = scan::read(request, **source, counter, librdkafka);
  return counter.recent;
}

}  // namespace sluice::produce

#include "server/api/recent_formats.h"

#include "engine/record/record.h"
#include "engine/scan/read.h"
#include "kafka/connect/open.h"

namespace sluice::server {
namespace {

constexpr std::uint64_t sample_size = 20;
constexpr std::chrono::seconds sample_patience{5};

/// The format of a key or value, as a worker passes it to the sink. A positive tag is a schema id.
enum FormatTag : std::int32_t { NullTag = -3, OtherTag = -2, JsonTag = -1, HeaderTag = 0 };

class FormatTagRenderer final : public scan::Renderer {
 public:
  Result<> render(record::RecordView& record, std::string& out) override {
    const auto headers = SLUICE_TRY(record.headers());
    append_big_endian(out, tag_of(record.key().bytes(), headers, serde::Side::Key));
    append_big_endian(out, tag_of(record.value().bytes(), headers, serde::Side::Value));
    return {};
  }

 private:
  std::int32_t tag_of(NullableBytes bytes, std::span<const wire::RawHeader> headers,
                      serde::Side side) {
    if (!bytes) return NullTag;
    if (serde::looks_registry_framed(*bytes)) return load_big_endian<std::int32_t>(&(*bytes)[1]);
    if (produce::has_marker_header(headers, side)) return HeaderTag;
    const bool is_json =
        json::starts_like_container(*bytes) && parser_.parse(*bytes).value_or(std::nullopt);
    return is_json ? JsonTag : OtherTag;
  }

  json::Parser parser_;
};

class FormatTagCounter final : public scan::Sink {
 public:
  explicit FormatTagCounter(const std::function<bool()>& cancelled) : cancelled_(cancelled) {}

  std::unique_ptr<scan::Renderer> renderer() override {
    return std::make_unique<FormatTagRenderer>();
  }

  Result<> write(std::string_view rendered) override {
    for (std::size_t at = 0; at < rendered.size(); at += 2 * sizeof(FormatTag)) {
      count(load_big_endian<std::int32_t>(&rendered[at]), recent.keys);
      count(load_big_endian<std::int32_t>(&rendered[at + sizeof(FormatTag)]), recent.values);
    }
    return {};
  }

  bool tick(const scan::Progress& /*progress*/) override { return !cancelled_(); }

  produce::RecentFormats recent;

 private:
  static void count(std::int32_t tag, produce::FormatCensus& census) {
    if (tag != NullTag) ++census.all;
    if (tag == JsonTag) ++census.json;
    if (tag >= HeaderTag) ++census.framed;
    if (tag > HeaderTag) census.ids.insert(tag);
  }

  const std::function<bool()>& cancelled_;
};

}  // namespace

produce::RecentFormats sample_recent(const client::ConnectionSettings& settings,
                                     const std::string& topic,
                                     const std::function<bool()>& cancelled,
                                     std::optional<std::size_t> memory) {
  const auto source = client::open_source(settings);
  if (!source) return {};
  const scan::ReadRequest request{.search = {.topics = {topic},
                                             .recent = sample_size,
                                             .newest = true,
                                             .max_time = {.given = true, .most = sample_patience},
                                             .broker_timeout = sample_patience},
                                  .workers = 1,
                                  .memory = memory};
  FormatTagCounter counter(cancelled);
  std::ignore = scan::read(request, **source, counter);
  return counter.recent;
}

}  // namespace sluice::server

#include "base/core/base64.h"
#include "base/core/strings.h"
#include "engine/mask/marks.h"
#include "engine/query/options.h"
#include "server/api/guarded_read.h"
#include "server/api/record_json.h"
#include "server/api/route.h"

namespace sluice::server {
namespace {

/// Keeps the one record of a read, as the API's `WholeRecord`.
class WholeRecord final : public ReadOutput {
 public:
  explicit WholeRecord(std::vector<mask::MaskPtr> masks) : masks_(std::move(masks)) {}

  std::unique_ptr<scan::Renderer> renderer() override { return std::make_unique<Renderer>(masks_); }

  Result<> write(std::string_view rendered, const http::GiveUp& /*give_up*/) override {
    text = rendered;
    return {};
  }

  std::string text;

 private:
  class Renderer final : public scan::Renderer {
   public:
    explicit Renderer(std::span<const mask::MaskPtr> masks) : masks_(masks) {}

    Result<> render(record::RecordView& record, std::string& out) override {
      std::vector<json::Object> marks;
      for (const auto& [part, at, mask] : SLUICE_TRY(mask::find_marks(masks_, record))) {
        marks.emplace_back().add("part", part).add("at", at).add("mask", mask);
      }
      const auto base64 = [](Bytes bytes) { return base64_encode(bytes); };
      json::Object more;
      more.add("marks", marks)
          .add("keyBase64", record.key().bytes().transform(base64))
          .add("valueBase64", record.value().bytes().transform(base64));
      SLUICE_TRY(append_record_members(out += '{', record, no_preview));
      out.append(",").append(more.text(), 1) += '\n';
      return {};
    }

   private:
    std::span<const mask::MaskPtr> masks_;
  };

  const std::vector<mask::MaskPtr> masks_;
};

Result<> show_record(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  const std::string& topic = call.parameter("topic");
  const auto partition =
      parse_integer<client::PartitionId>(call.parameter("partition")).value_or(-1);
  const auto offset = parse_integer<client::Offset>(call.parameter("offset")).value_or(-1);
  if (partition < 0 || offset < 0)
    return fail(Fault::Invalid, "a partition and an offset are whole numbers, 0 or more");
  SLUICE_TRY(call.require(access::Permission::Read, cluster, topic));

  constexpr std::array<std::string_view, 5> allowed{"keySerde", "valueSerde", "avroNulls",
                                                    "avroUnions", "isolation"};
  auto parameters = SLUICE_TRY(call.query());
  query::Search search = query::read_search(parameters, allowed);
  SLUICE_TRY(call.check(parameters));
  search.topics = {topic};
  search.partitions = {partition};
  search.offset = search.to_offset = offset;

  WholeRecord out(call.setup().masks_for(call.rights(), cluster.place, topic));
  const ReadEnding ending =
      SLUICE_TRY(guarded_read(call, cluster, search, {.exhaustive = true, .small = true}, out));
  if (ending.problem) return call.refuse(*ending.problem);
  if (!out.text.empty())
    return call.respond(
        {.headers = {{"Content-Type", "application/json"}}, .body = std::move(out.text)});
  if (ending.summary.stop != scan::Stop::End)
    return fail(Fault::Unavailable, "the record was not reached in time");
  return fail(Fault::NotFound,
              "{} partition {} has no record at offset {}: it is not written or committed yet, was "
              "deleted, or is a transaction's marker",
              topic, partition, offset);
}

}  // namespace

std::vector<Route> record_routes() {
  return {{"GET", "/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}",
           "record.show", show_record}};
}

}  // namespace sluice::server

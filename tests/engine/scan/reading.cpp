#include "engine/scan/reading.h"

#include "base/core/strings.h"
#include "engine/record/record.h"
#include "support/expect.h"

namespace sluice::test {
namespace {

class PlaceRenderer final : public scan::Renderer {
 public:
  explicit PlaceRenderer(std::size_t padding) : padding_(padding) {}

  Result<> render(record::RecordView& record, std::string& out) override {
    out += std::to_string(record.partition()) + ' ' + std::to_string(record.offset()) + ' ';
    out.append(padding_, '.') += '\n';
    return {};
  }

 private:
  std::size_t padding_;
};

class PlaceSink final : public scan::Sink {
 public:
  PlaceSink(Places& places, std::size_t padding) : places_(places), padding_(padding) {}

  std::unique_ptr<scan::Renderer> renderer() override {
    return std::make_unique<PlaceRenderer>(padding_);
  }

  Result<> write(std::string_view rendered) override {
    rendered.remove_suffix(1);
    for (const auto line : split(rendered, '\n')) {
      const auto words = split(line, ' ');
      places_.emplace_back(parse_integer<int>(words.at(0)).value(),
                           parse_integer<int>(words.at(1)).value());
    }
    return {};
  }

  bool tick(const scan::Progress& /*progress*/) override { return true; }

 private:
  Places& places_;
  std::size_t padding_;
};

}  // namespace

Reading read_places(scan::ReadRequest request, client::Source& source, std::size_t padding) {
  request.search.topics = {"t"};
  Reading reading;
  PlaceSink sink(reading.places, padding);
  reading.summary = must(scan::read(request, source, sink));
  return reading;
}

scan::ReadRequest continued(scan::ReadRequest request, const Reading& earlier) {
  request.search.cursor =
      must(query::decode_cursor(query::encode_cursor(earlier.summary.cursor.value())));
  return request;
}

}  // namespace sluice::test

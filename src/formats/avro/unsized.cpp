#include "formats/avro/unsized.h"

#include <utility>

#include "formats/avro/binary.h"
#include "formats/schema/concealer.h"
#include "formats/schema/shape.h"

namespace sluice::avro {
namespace {

Bytes with_length(Bytes content, std::string& room) {
  room.clear();
  append_bytes(room, content);
  return room;
}

/// Removes the length that `out` has at `start`.
void drop_length(std::string& out, std::size_t start) {
  const char* at = out.data() + start;
  std::int64_t length = 0;
  read_long(at, out.data() + out.size(), length);
  out.erase(start, static_cast<std::size_t>(at - out.data()) - start);
}

class UnsizedDecoder final : public schema::Decoder {
 public:
  explicit UnsizedDecoder(std::unique_ptr<schema::Decoder> sized) : sized_(std::move(sized)) {}

  bool decode(Bytes bytes, schema::Writer& out, std::string& note) override {
    return sized_->decode(with_length(bytes, room_), out, note);
  }

 private:
  std::unique_ptr<schema::Decoder> sized_;
  std::string room_;
};

class UnsizedConcealer final : public schema::Concealer {
 public:
  explicit UnsizedConcealer(std::unique_ptr<schema::Concealer> sized) : sized_(std::move(sized)) {}

  Outcome conceal(Bytes bytes, schema::Guide& guide, std::string& out) override {
    const std::size_t start = out.size();
    const Outcome outcome = sized_->conceal(with_length(bytes, room_), guide, out);
    if (outcome != Outcome::Unchanged && outcome != Outcome::Unfit) drop_length(out, start);
    return outcome;
  }

 private:
  std::unique_ptr<schema::Concealer> sized_;
  std::string room_;
};

class UnsizedCodec final : public schema::ShapedCodec, public schema::Concealing {
 public:
  explicit UnsizedCodec(schema::CodecPtr sized) : sized_(std::move(sized)) {}

  [[nodiscard]] std::unique_ptr<schema::Decoder> decoder(
      schema::Style style, const json::Projection& projection) const override {
    return std::make_unique<UnsizedDecoder>(sized_->decoder(style, projection));
  }

  Result<> encode(json::Node value, std::string& out, schema::Warnings& warnings) const override {
    const std::size_t start = out.size();
    SLUICE_TRY(sized_->encode(value, out, warnings));
    drop_length(out, start);
    return {};
  }

  [[nodiscard]] std::optional<schema::Vocabulary> vocabulary() const override {
    return sized_->vocabulary();
  }

  [[nodiscard]] schema::Shape shape() const override { return schema::shape_of(*sized_); }

  [[nodiscard]] std::unique_ptr<schema::Concealer> concealer() const override {
    return std::make_unique<UnsizedConcealer>(
        dynamic_cast<const schema::Concealing&>(*sized_).concealer());
  }

 private:
  schema::CodecPtr sized_;
};

}  // namespace

schema::CodecPtr without_length(schema::CodecPtr sized) {
  return std::make_shared<const UnsizedCodec>(std::move(sized));
}

}  // namespace sluice::avro

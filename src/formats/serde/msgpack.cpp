#include "formats/serde/msgpack.h"

#include <charconv>
#include <cstdint>

#define MSGPACK_NO_BOOST
#include <msgpack/pack.hpp>
#include <msgpack/unpack.hpp>

#include "base/core/strings.h"
#include "base/json/parser.h"
#include "base/json/write.h"
#include "formats/schema/document.h"
#include "formats/schema/writer.h"
#include "formats/serde/serde.h"

namespace sluice::serde {
namespace {

constexpr std::int8_t timestamp_type = -1;

struct Instant {
  std::int64_t seconds = 0;
  std::uint32_t nanoseconds = 0;
};

/// What a timestamp extension holds, if it is well formed and within the years 0 to 9999.
std::optional<Instant> read_instant(Bytes data) {
  constexpr std::int64_t year_0 = -62'167'219'200;
  constexpr std::int64_t year_10000 = 253'402'300'800;
  constexpr unsigned seconds_bits = 34;
  Instant time;
  if (data.size() == 4) {
    time.seconds = load_big_endian<std::uint32_t>(&data.front());
  } else if (data.size() == 8) {
    const auto both = load_big_endian<std::uint64_t>(&data.front());
    time.seconds = static_cast<std::int64_t>(both % (1ULL << seconds_bits));
    time.nanoseconds = static_cast<std::uint32_t>(both >> seconds_bits);
  } else if (data.size() == 12) {
    time.nanoseconds = load_big_endian<std::uint32_t>(&data.front());
    time.seconds = load_big_endian<std::int64_t>(&data[4]);
  } else {
    return std::nullopt;
  }
  if (time.nanoseconds >= 1'000'000'000 || time.seconds < year_0 || time.seconds >= year_10000) {
    return std::nullopt;
  }
  return time;
}

/// Writes JSON as the parser meets values. It does nothing on a declared length, so a false one
/// costs nothing.
class Transcriber {
 public:
  void init() {
    depth_ = open_keys_ = 0;
    repaired_ = false;
  }

  void write_to(Scratch& scratch) {
    out_ = &scratch.json;
    key_ = &scratch.text;
  }

  [[nodiscard]] bool repaired() const { return repaired_; }

  bool visit_nil() { return put("null"); }
  bool visit_boolean(bool value) { return put(value ? "true" : "false"); }
  bool visit_positive_integer(std::uint64_t value) { return put_integer(value); }
  bool visit_negative_integer(std::int64_t value) { return put_integer(value); }
  bool visit_float32(float value) { return visit_float64(value); }

  bool visit_float64(double value) {
    out_->real(value);
    return true;
  }

  bool visit_str(const char* data, std::uint32_t size) {
    if (!out_->string({data, size})) repaired_ = true;
    return true;
  }

  bool visit_bin(const char* data, std::uint32_t size) {
    out_->base64({data, size});
    return true;
  }

  bool visit_ext(const char* type_and_data, std::uint32_t size) {
    const auto type = load_big_endian<std::int8_t>(type_and_data);
    const Bytes data(type_and_data + 1, size - 1);
    if (const auto time = type == timestamp_type ? read_instant(data) : std::nullopt) {
      schema::write_instant(*out_, time->seconds, time->nanoseconds);
      return true;
    }
    if (!open('{')) return false;
    out_->raw(R"("type":)");
    out_->integer(type);
    out_->raw(R"(,"data":)");
    out_->base64(data);
    return close('}');
  }

  bool start_array(std::uint32_t /*size*/) { return open('['); }
  static bool start_array_item() { return true; }
  bool end_array_item() { return put(","); }
  bool end_array() { return close(']'); }

  bool start_map(std::uint32_t /*size*/) { return open('{'); }
  static bool start_map_value() { return true; }
  bool end_map_value() { return put(","); }
  bool end_map() { return close('}'); }

  bool start_map_key() {
    if (open_keys_++ == 0) key_start_ = out_->size();
    return true;
  }

  /// Only an outermost key is quoted. Quoting the keys within a key would double its backslashes
  /// at every level.
  bool end_map_key() {
    if (--open_keys_ == 0 && out_->text()[key_start_] != '"') {
      *key_ = out_->text().substr(key_start_);
      out_->truncate(key_start_);
      out_->string(*key_);
    }
    return put(":");
  }

  static void parse_error(std::size_t /*parsed*/, std::size_t /*at*/) {}

 private:
  bool put(std::string_view text) {
    out_->raw(text);
    return true;
  }

  bool put_integer(std::integral auto value) {
    out_->integer(value);
    return true;
  }

  bool open(char bracket) {
    out_->raw(bracket);
    return ++depth_ <= json::max_depth;
  }

  bool close(char bracket) {
    out_->close(bracket);
    --depth_;
    return true;
  }

  schema::Writer* out_ = nullptr;
  std::string* key_ = nullptr;
  std::size_t depth_ = 0;
  std::size_t open_keys_ = 0;
  std::size_t key_start_ = 0;
  bool repaired_ = false;
};

/// One thread's parser. `msgpack::parse` would make one, and allocate its stack, for every record.
struct Reader final : Memo {
  Transcriber transcriber;
  msgpack::detail::parse_helper<Transcriber> parser{transcriber};
};

struct Output {
  void write(const char* data, std::size_t size) { bytes.append(data, size); }

  std::string bytes;
};

using Packer = msgpack::packer<Output>;

Result<> pack_number(Packer& packer, std::string_view text, const schema::DocumentPath& place) {
  if (text.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    const auto read =
        std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), value);
    if (read.ec != std::errc()) {
      return place.refuse("the number is too large or too near zero for a 64-bit float");
    }
    packer.pack_double(value);
  } else if (const auto value = parse_integer<std::int64_t>(text)) {
    packer.pack_int64(*value);
  } else if (const auto large = parse_integer<std::uint64_t>(text)) {
    packer.pack_uint64(*large);
  } else {
    return place.refuse("a whole number has to fit in 64 bits");
  }
  return {};
}

void pack_string(Packer& packer, json::Node string) {
  const json::Token& token = *string.token();
  packer.pack_str(token.size).pack_str_body(token.data, token.size);
}

Result<> pack(Packer& packer, json::Node node, const schema::DocumentPath& place) {
  const auto count = static_cast<std::uint32_t>(node.children().count());
  switch (node.kind()) {
    case json::Kind::Null:
      packer.pack_nil();
      break;
    case json::Kind::Boolean:
      node.text() == "true" ? packer.pack_true() : packer.pack_false();
      break;
    case json::Kind::Number:
      return pack_number(packer, node.text(), place);
    case json::Kind::String:
      pack_string(packer, node);
      break;
    case json::Kind::Array:
      packer.pack_array(count);
      for (std::size_t index = 0; const json::Node element : node.children()) {
        SLUICE_TRY(pack(packer, element, place.element(index++)));
      }
      break;
    case json::Kind::Object:
      packer.pack_map(count);
      for (const json::Node member : node.children()) {
        pack_string(packer, member.name());
        SLUICE_TRY(pack(packer, member, place.member(member.name().text())));
      }
      break;
  }
  return {};
}

}  // namespace

Result<Decoded> MsgpackSerde::decode(const DecodeInput& input, Scratch& scratch) const {
  const Bytes bytes = input.bytes;
  std::string& note = scratch.note;
  note.clear();
  scratch.json.truncate();
  if (scratch.memo_as<Reader>() == nullptr) scratch.memo = std::make_unique<Reader>();
  auto& reader = static_cast<Reader&>(*scratch.memo);
  reader.transcriber.write_to(scratch);
  reader.parser.init();
  std::size_t used = 0;
  switch (reader.parser.execute(std::to_address(bytes.begin()), bytes.size(), used)) {
    case msgpack::PARSE_SUCCESS:
      note_unread(note, name(), bytes.size() - used, bytes.size());
      if (reader.transcriber.repaired()) add_note(note, {repaired_note});
      return Decoded{.text = scratch.json.text(), .note = note};
    case msgpack::PARSE_CONTINUE:
      return Decoded{.note = "msgpack found a value that is cut short"};
    case msgpack::PARSE_STOP_VISITOR:
      add_note(note,
               {"msgpack found more than ", std::to_string(json::max_depth), " levels of nesting"});
      return Decoded{.note = note};
    default:
      return Decoded{.note = "msgpack found a byte that starts no value"};
  }
}

Result<std::string> MsgpackSerde::encode(std::string_view text,
                                         schema::Warnings& /*warnings*/) const {
  json::Parser parser;
  const json::Node root = SLUICE_TRY(schema::parse_document(text, parser));
  Output output;
  Packer packer(output);
  SLUICE_TRY(pack(packer, root, schema::DocumentPath()));
  return std::move(output.bytes);
}

Result<> MsgpackSerde::store_text(std::string& text) const {
  std::string quoted;
  json::append_string(quoted, text);
  schema::Warnings warnings;
  text = SLUICE_TRY(encode(quoted, warnings));
  return {};
}

}  // namespace sluice::serde

#include "engine/filter/target.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/core/strings.h"
#include "base/core/units.h"
#include "base/json/number.h"
#include "base/json/simd.h"
#include "base/json/write.h"
#include "base/text/utf8.h"
#include "engine/filter/condition.h"
#include "formats/serde/built_in.h"

namespace sluice::filter {
namespace {

record::ProjectionPtr projection_for(const std::vector<Target>& targets, Target::Part part) {
  const auto projection = std::make_shared<json::Projection>();
  for (const Target& target : targets) {
    if (target.part == part && target.path)
      target.path->add_reads(*projection, /*reads_selected=*/true);
  }
  return projection;
}

/// Whether it has a comma outside the brackets of a path.
bool lists_targets(std::string_view text) {
  int depth = 0;
  for (const char c : text) {
    if (c == '[') ++depth;
    if (c == ']') --depth;
    if (c == ',' && depth == 0) return true;
  }
  return false;
}

Result<Target> parse_one_target(std::string_view text) {
  using Part = Target::Part;
  Target target{.text = std::string(text)};
  constexpr std::pair<std::string_view, Part> words[] = {{"topic", Part::Topic},
                                                         {"partition", Part::Partition},
                                                         {"offset", Part::Offset},
                                                         {"timestamp", Part::Time},
                                                         {"schema", Part::Schema}};
  for (const auto& [word, part] : words) {
    target.part = part;
    if (text == word) return target;
  }
  const std::string_view word = text.substr(0, text.find(':'));
  if (word == "time") {
    const auto bucket = parse_duration(text.substr(std::min(text.size(), word.size() + 1)));
    if (!bucket || bucket->count() <= 0)
      return fail(Fault::Invalid, "give time a length, as in time:30s, time:1m or time:1d");
    target.part = Part::Time;
    target.bucket = *bucket;
    return target;
  }
  if (!text.starts_with('$') && word != "value" && word != "key" && word != "header") {
    return fail(Fault::Invalid,
                "expected a path such as '$.status', or value, key, key:PATH, header:NAME, topic, "
                "partition, offset, timestamp, schema or time:1m; a field's name has $. before it");
  }
  const Condition named = SLUICE_TRY(parse_target(text));
  if (named.scope == Scope::Header) {
    target.part = Part::Header;
    target.header = named.selector.value_or("");
    return target;
  }
  target.part = named.scope == Scope::Key ? Part::Key : Part::Value;
  if (named.selector) target.path = SLUICE_TRY(json::Path::compile(*named.selector));
  return target;
}

}  // namespace

Result<Target> Target::parse(std::string_view text) {
  auto target = parse_one_target(trim(text));
  if (target || !lists_targets(text)) return target;
  return fail(Fault::Invalid,
              "commas do not separate targets: give each by itself, which on the command line "
              "means repeating the flag");
}

void append_json(std::string& out, TargetValue value) {
  if (value.kind == json::Kind::String) {
    json::append_string(out, value.text);
  } else if (value.kind >= json::Kind::Array) {
    const json::Token container = json::Token::make(value.kind, value.text);
    json::append_embedded(out, json::Node(&container));
  } else {
    out += value.text;
  }
}

bool may_be_json(const record::DecodedText& content, serde::Traits traits) {
  if (json::starts_like_container(*content.text)) return true;
  return !content.fell_back && (traits.documents || (json::spells_number(*content.text) &&
                                                     !serde::never_shows_numbers(content.serde)));
}

std::string_view bytes_as_text(Bytes value, std::string& scratch) {
  if (text::is_utf8(value)) return value;
  scratch = "0x";
  for (const unsigned char byte : value) scratch += formatted("{:02x}", byte);
  return scratch;
}

TargetReader::TargetReader(std::vector<Target> targets)
    : targets_(std::move(targets)),
      key_projection_(projection_for(targets_, Target::Part::Key)),
      value_projection_(projection_for(targets_, Target::Part::Value)),
      starts_(targets_.size() + 1) {}

Result<> TargetReader::load(record::RecordView& record) {
  using record::Payload;
  values_.clear();
  copies_.clear();
  copied_.clear();
  // Most targets are paths into the value.
  std::optional<json::Node> value;
  auto start = starts_.begin();
  for (const Target& target : targets_) {
    if (target.part == Target::Part::Value && target.path) [[likely]] {
      if (!value) value = SLUICE_TRY(record.value().json(value_projection_, Payload::For::Output));
      SLUICE_TRY(add_selected(*target.path, value));
    } else {
      SLUICE_TRY(add_values(target, record));
    }
    *++start = values_.size();
  }
  // Only now has the text of the copies stopped growing.
  for (const auto& [place, from] : copies_)
    values_[place].text = std::string_view(copied_).substr(from, values_[place].text.size());
  return {};
}

Result<> TargetReader::add_values(const Target& target, record::RecordView& record) {
  using enum Target::Part;
  switch (target.part) {
    case Value:
      return add_whole(record.value());
    case Key:
      if (!target.path) {
        SLUICE_TRY(record.key().decode());
        if (!record.key().repaired()) return add_whole(record.key());
        add_copy(json::Kind::String, bytes_as_text(*record.key().bytes(), repaired_));
        break;
      }
      return add_selected(*target.path, SLUICE_TRY(record.key().json(
                                            key_projection_, record::Payload::For::Output)));
    case Header:
      for (const auto& [name, value] : SLUICE_TRY(record.headers())) {
        if (name != target.header) continue;
        if (value) add_copy(json::Kind::String, bytes_as_text(*value, repaired_));
        if (!value) values_.emplace_back();
      }
      break;
    case Topic:
      values_.push_back({json::Kind::String, record.topic()});
      break;
    case Partition:
      add_number(record.partition());
      break;
    case Offset:
      add_number(record.offset());
      break;
    case Time:
      // Kafka gives -1 to a record that has no timestamp.
      if (const std::int64_t time = record.timestamp(); time >= 0)
        add_number(time - time % target.bucket.count());
      break;
    case Schema:
      if (const auto id = SLUICE_TRY(record.value().decode())->schema_id) add_number(*id);
      break;
  }
  return {};
}

inline Result<> TargetReader::add_selected(const json::Path& path, std::optional<json::Node> root) {
  if (!root) return {};
  const bool computes = path.may_compute();
  SLUICE_TRY(path.any_of(*root, scratch_, [&](json::Node node) {
    if (computes) {
      add_copy(node.kind(), node.text());
    } else {
      values_.emplace_back(node.kind(), node.text());
    }
    return false;
  }));
  return {};
}

Result<> TargetReader::add_whole(record::Payload& payload) {
  const record::DecodedText& content = *SLUICE_TRY(payload.decode());
  if (!content.text) return {};
  const auto root =
      may_be_json(content, payload.traits()) ? SLUICE_TRY(payload.json()) : std::nullopt;
  values_.push_back(root ? TargetValue{root->kind(), root->text()}
                         : TargetValue{json::Kind::String, *content.text});
  return {};
}

void TargetReader::add_number(std::int64_t number) {
  std::array<char, 24> digits{};
  const char* const end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  add_copy(json::Kind::Number, {digits.cbegin(), end});
}

void TargetReader::add_copy(json::Kind kind, std::string_view text) {
  copies_.emplace_back(values_.size(), copied_.size());
  copied_ += text;
  values_.push_back({kind, text});
}

}  // namespace sluice::filter

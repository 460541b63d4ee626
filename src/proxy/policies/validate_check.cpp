#include "proxy/policies/validate_check.h"

#include <algorithm>

#include "base/core/strings.h"
#include "base/core/text_file.h"
#include "base/json/parser.h"
#include "formats/avro/avro.h"
#include "formats/jsonschema/validate.h"
#include "formats/protobuf/proto.h"
#include "formats/schema/document.h"
#include "formats/serde/catalog.h"

namespace sluice::proxy {
namespace {

/// The size of the `.name`, `[2]` or `["a name"]` that `path` starts with. Zero if there is none.
std::size_t first_step(std::string_view path) {
  if (path.starts_with('.')) return std::min(path.find_first_of(".[", 1), path.size());
  if (!path.starts_with('[')) return 0;
  bool quoted = false;
  for (std::size_t at = 1; at < path.size(); ++at) {
    if (path[at] == ']' && !quoted) return at + 1;
    if (path[at] == '"') quoted = !quoted;
    if (path[at] == '\\') ++at;
  }
  return path.size();
}

/// `path`, with a star for each member's name that `schema` lacks. Such a name is the record's
/// content, such as a map's key.
std::string without_own_names(std::string_view path, std::string_view schema) {
  std::string told(path.substr(0, 1));
  path.remove_prefix(told.size());
  while (const std::size_t size = first_step(path)) {
    const std::string_view step = path.substr(0, size);
    const std::string name = step.starts_with('.') ? formatted("\"{}\"", step.substr(1))
                                                   : std::string(step.substr(1, size - 2));
    told += !name.starts_with('"') || schema.contains(name) ? step : ".*";
    path.remove_prefix(size);
  }
  return told;
}

struct JsonRules {
  std::unique_ptr<const jsonschema::ValidationPlan> plan;
  /// The texts of the plan's schemas.
  std::string texts;
};

/// With no `rules`, any JSON will do.
FormatValidator json_validator(std::shared_ptr<const JsonRules> rules) {
  return [rules = std::move(rules), parser = json::Parser()](Bytes bytes) mutable -> Result<> {
    if (bytes.starts_with(utf8_mark))
      return fail(Fault::Invalid, "not valid JSON: it starts with a byte order mark");
    const json::Node root = SLUICE_TRY(schema::parse_document(bytes, parser));
    if (!rules) return {};
    const Result<> valid = jsonschema::validate(*rules->plan, root);
    if (valid) return {};
    return fail(Fault::Invalid, "{}: {}",
                without_own_names(valid.error().field(ErrorField::Path), rules->texts),
                valid.error().field(ErrorField::Cause));
  };
}

/// Avro or Protobuf. Whatever the decoder has a note on, such as bytes left over, is invalid.
RequiredFormat binary_format(schema::CodecPtr codec) {
  return [codec = std::move(codec)]() -> FormatValidator {
    return [decoder = codec->decoder({}, json::Projection::whole()), text = schema::Writer(),
            note = std::string()](Bytes bytes) mutable -> Result<> {
      text.truncate();
      note.clear();
      const bool fits = decoder->decode(bytes, text, note);
      if (fits && note.empty()) return {};
      return fail(Fault::Invalid, "{}{}", fits ? "it does not fit the schema exactly: " : "", note);
    };
  };
}

Result<RequiredFormat> json_schema_format(const schema::SchemaSource& schema,
                                          std::span<const schema::SchemaSource> references) {
  auto plan = SLUICE_TRY(jsonschema::make_plan(schema, references));
  // A rule that is passed over would let through what the schema forbids.
  if (!plan->warnings.empty())
    return fail(Fault::Unsupported, "{} cannot be enforced in full: {}", schema.name,
                plan->warnings.front());
  std::string texts = schema.text;
  for (const schema::SchemaSource& reference : references) texts += reference.text;
  return std::bind_front(json_validator,
                         std::make_shared<const JsonRules>(std::move(plan), std::move(texts)));
}

}  // namespace

RequiredFormat json_format() { return std::bind_front(json_validator, nullptr); }

Result<RequiredFormat> file_format(const std::string& file,
                                   const std::vector<std::string>& proto_paths) {
  const std::string name = ascii_lower(file);
  if (name.ends_with(".json"))
    return json_schema_format({.name = file, .text = SLUICE_TRY(read_text_file(file))}, {});
  if (!name.ends_with(".avsc") && !name.ends_with(".proto") && !name.contains(".proto:")) {
    return fail(
        Fault::Invalid,
        "name a FILE.avsc, a FILE.proto, a FILE.proto:Message, or a JSON Schema's FILE.json");
  }
  return serde::compile_schema_file({.value = {.schema = file}, .proto_paths = proto_paths},
                                    serde::Side::Value)
      .transform(binary_format);
}

Result<RequiredFormat> registered_format(const registry::RegisteredSchema& schema,
                                         std::span<const schema::SchemaSource> references) {
  const schema::SchemaSource source{.name = "schema", .text = schema.text};
  if (schema.type == registry::SchemaType::Json) return json_schema_format(source, references);
  const bool is_avro = schema.type == registry::SchemaType::Avro;
  return (is_avro ? avro::compile_framed(source, references)
                  : protobuf::compile_indexed(source, references))
      .transform(binary_format);
}

}  // namespace sluice::proxy

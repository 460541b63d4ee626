#include "formats/protobuf/schema.h"

#include <absl/log/globals.h>
#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <set>

#include "base/core/base64.h"
#include "base/core/strings.h"
#include "base/core/text_file.h"
#include "formats/protobuf/lower.h"

namespace sluice::protobuf {
namespace {

namespace pb = google::protobuf;

constexpr std::size_t max_import_depth = 100;

/// Confluent's registry spells a map as a repeated type with this option, which the parser refuses
/// under its own name.
constexpr std::string_view map_entry = "map_entry";
constexpr std::string_view disguised_map_entry = "map_Entry";

/// One file on its way from text to descriptors. It keeps the first error.
class Draft final : public pb::io::ErrorCollector, public pb::DescriptorPool::ErrorCollector {
 public:
  explicit Draft(std::string shown_name) : shown_name_(std::move(shown_name)) {}

  Result<> parse(std::string_view text) {
    const auto bytes = base64_decode(trim(text));
    if (!bytes || bytes->empty() || !file.ParseFromString(*bytes)) {
      file.Clear();
      entries = Entries::Implied;
      const std::string accepted = disguise_map_entries(SLUICE_TRY(decode_text(text)));
      pb::io::ArrayInputStream stream(accepted.data(), static_cast<int>(accepted.size()));
      pb::io::Tokenizer tokenizer(&stream, this);
      pb::compiler::Parser parser;
      parser.RecordErrorsTo(this);
      parser.RecordSourceLocationsTo(&places_);
      if (!parser.Parse(&tokenizer, &file) || error_) return failure();
    }
    file.clear_source_code_info();
    file.clear_service();
    file.clear_option_dependency();
    drop_idle_options(file);
    return {};
  }

  [[nodiscard]] std::unexpected<Error> failure() const {
    return fail(error_.value_or(at_line(-1, "not a valid Protobuf schema")));
  }

  [[nodiscard]] Error at_import(const std::string& name, std::string_view cause) const {
    int line = -1;
    int column = 0;
    places_.FindImport(&file, name, &line, &column);
    return at_line(line, formatted("the import \"{}\" {}", name, cause));
  }

  void RecordError(int line, pb::io::ColumnNumber /*column*/, absl::string_view message) override {
    if (error_) return;
    std::string cause(message.substr(0, message.find_last_not_of(". \n") + 1));
    std::ranges::replace(cause, '\n', ' ');
    cause.replace(0, 1, ascii_lower(cause.substr(0, 1)));
    names_undefined_type = cause.contains("not defined");
    error_ = at_line(line, cause);
  }

  void RecordError(absl::string_view /*filename*/, absl::string_view /*element*/,
                   const pb::Message* descriptor, ErrorLocation location,
                   absl::string_view message) override {
    int line = -1;
    int column = 0;
    if (!places_.Find(descriptor, location, &line, &column)) {
      places_.Find(descriptor, NAME, &line, &column);
    }
    RecordError(line, column, message);
  }

  pb::FileDescriptorProto file;
  Entries entries = Entries::Counted;
  /// Whether libprotobuf's first complaint is of a type that it cannot find.
  bool names_undefined_type = false;

 private:
  /// Lines count from zero, and are negative when unknown.
  [[nodiscard]] Error at_line(int line, std::string_view cause) const {
    return Error{Fault::Invalid, std::string(cause)}.within(
        line < 0 ? shown_name_ : formatted("{}, line {}", shown_name_, line + 1));
  }

  static std::string disguise_map_entries(std::string text) {
    for (std::size_t at = 0; (at = text.find(map_entry, at)) != std::string::npos; ++at) {
      if (trim(std::string_view(text).substr(0, at)).ends_with("option")) {
        text.replace(at, map_entry.size(), disguised_map_entry);
      }
    }
    return text;
  }

  /// Whether `option`, one of `options`, is left for the library to interpret.
  bool shapes_data(const pb::UninterpretedOption& option, pb::Message& options) {
    if (option.name().empty() ||
        std::ranges::any_of(option.name(), &pb::UninterpretedOption::NamePart::is_extension)) {
      return false;
    }
    const std::string& name = option.name(0).name_part();
    if (name != disguised_map_entry) {
      return name == "packed" || name == "features" || name == "allow_alias" ||
             name == "message_set_wire_format" || name == "deprecated_legacy_json_field_conflicts";
    }
    // Fields learn that they are maps before options are interpreted.
    if (auto* of_message = pb::DynamicCastMessage<pb::MessageOptions>(&options)) {
      of_message->set_map_entry(option.identifier_value() == "true");
      entries = Entries::Counted;
    }
    return false;
  }

  /// Options that mean nothing for the data must not fail a schema whose plug-ins we lack.
  void drop_idle_options(pb::Message& part) {
    const pb::Reflection& reflection = *part.GetReflection();
    std::vector<const pb::FieldDescriptor*> fields;
    reflection.ListFields(part, &fields);
    for (const pb::FieldDescriptor* field : fields) {
      if (field->message_type() == nullptr) continue;
      if (!field->is_repeated()) {
        drop_idle_options(*reflection.MutableMessage(&part, field));
        continue;
      }
      for (int i = reflection.FieldSize(part, field) - 1; i >= 0; --i) {
        pb::Message& inner = *reflection.MutableRepeatedMessage(&part, field, i);
        auto* option = pb::DynamicCastMessage<pb::UninterpretedOption>(&inner);
        if (option == nullptr) {
          drop_idle_options(inner);
        } else if (!shapes_data(*option, part)) {
          reflection.SwapElements(&part, field, i, reflection.FieldSize(part, field) - 1);
          reflection.RemoveLast(&part, field);
        }
      }
    }
  }

  std::string shown_name_;
  pb::compiler::SourceLocationTable places_;
  std::optional<Error> error_;
};

class Loader {
 public:
  explicit Loader(const Imports& imports) : imports_(imports) {}

  Result<std::shared_ptr<const ProtoPlan>> load(const schema::SchemaSource& source) {
    const std::string shown_name = source.name.empty() ? "the schema" : source.name;
    Draft draft(shown_name);
    SLUICE_TRY(draft.parse(source.text));
    // The brackets keep the root apart from an import of the same name.
    const pb::FileDescriptor* root = SLUICE_TRY(build(draft, "<" + shown_name + ">"));
    // A file that only imports another in public stands for that one.
    while (root->message_type_count() == 0 && root->public_dependency_count() == 1)
      root = root->public_dependency(0);
    if (root->message_type_count() == 0) {
      if (root->public_dependency_count() == 0 && !missing_.empty()) return fail(missing_.front());
      const char* const also =
          root->public_dependency_count() > 1 ? ", and has several public imports" : "";
      return fail(Fault::Invalid, "{} defines no message type{}", shown_name, also);
    }
    if (pool_.FindMessageTypeByName("google.protobuf.Any") != nullptr) add_usual_contents();
    return lower(*root, files_, counted_.contains(root) ? Entries::Counted : Entries::Implied);
  }

 private:
  Result<const pb::FileDescriptor*> build(Draft& draft, const std::string& name) {
    draft.file.set_name(name);
    open_.push_back(name);
    for (const std::string& imported : draft.file.dependency()) SLUICE_TRY(add(imported, draft));
    open_.pop_back();
    const pb::FileDescriptor* file = pool_.BuildFileCollectingErrors(draft.file, &draft);
    if (file == nullptr) return blame(draft);
    if (draft.entries == Entries::Counted) counted_.insert(file);
    return files_.emplace_back(file);
  }

  Result<> add(const std::string& name, const Draft& importer) {
    if (pool_.FindFileByName(name) != nullptr) return {};
    if (std::ranges::contains(open_, name)) return fail(importer.at_import(name, "is circular"));
    if (open_.size() > max_import_depth) {
      return fail(importer.at_import(name, "is too many imports deep"));
    }
    const std::optional<schema::SchemaSource> source = SLUICE_TRY(imports_.find(name));
    Draft draft(source ? source->name : name);
    if (const auto text = source ? source->text : common_file(name)) {
      SLUICE_TRY(draft.parse(*text));
    } else if (!copy_well_known(name, draft)) {
      // An empty file serves for one that only options need, such as validate/validate.proto.
      missing_.push_back(importer.at_import(name, imports_.missing));
    }
    SLUICE_TRY(build(draft, name));
    return {};
  }

  /// The error of a draft that did not build. An undefined type is put down to the missing imports.
  [[nodiscard]] std::unexpected<Error> blame(const Draft& draft) const {
    if (missing_.empty() || !draft.names_undefined_type) return draft.failure();
    std::vector<std::string> causes;
    causes.reserve(missing_.size());
    for (const Error& each : missing_) causes.push_back(each.message);
    return fail(Fault::Invalid, "{}", join(causes, "; "));
  }

  static bool copy_well_known(const std::string& name, Draft& draft) {
    const pb::FileDescriptor* file = pb::DescriptorPool::generated_pool()->FindFileByName(name);
    if (file != nullptr) file->CopyTo(&draft.file);
    return file != nullptr;
  }

  /// An `Any` often holds a well-known type that the schema has no other reason to import. A schema
  /// that defines one of them itself keeps its own.
  void add_usual_contents() {
    for (const char* stem : {"duration", "empty", "struct", "timestamp", "wrappers"}) {
      const std::string name = formatted("google/protobuf/{}.proto", stem);
      Draft draft(name);
      if (pool_.FindFileByName(name) != nullptr || !copy_well_known(name, draft)) continue;
      if (const auto* file = pool_.BuildFileCollectingErrors(draft.file, &draft)) {
        files_.push_back(file);
      }
    }
  }

  const Imports& imports_;
  pb::DescriptorPool pool_;
  std::vector<const pb::FileDescriptor*> files_;
  /// The files that spell out the entry types of their maps.
  std::set<const pb::FileDescriptor*> counted_;
  /// The chain of imports that is being followed.
  std::vector<std::string> open_;
  /// One for each import that was not found.
  std::vector<Error> missing_;
};

}  // namespace

Result<std::shared_ptr<const ProtoPlan>> load_schema(const schema::SchemaSource& root,
                                                     const Imports& imports) {
  // The library would otherwise print warnings, such as for a file without `syntax`.
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  return Loader(imports).load(root);
}

}  // namespace sluice::protobuf

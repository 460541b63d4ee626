#include "formats/avro/plan.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/json/write.h"

namespace sluice::avro {
namespace {

/// What to show of a value. Null shows none of it.
using Kept = const json::Projection*;

/// A record of at most this weight is laid out wherever it is used.
constexpr std::uint64_t flat_weight = 1024;

const AvroType map_key{.kind = AvroKind::String};

std::string in_quotes(std::string_view name) {
  std::string text;
  json::append_string(text, name);
  return text;
}

Shortcut shortcut_for(const AvroType& type) {
  constexpr std::uint16_t one_byte = 0x80;
  constexpr std::uint16_t any = 0x100;
  constexpr std::uint8_t sign = 1;
  switch (type.kind) {
    case AvroKind::Boolean:
      return {.limit = 2};
    case AvroKind::Int:
    case AvroKind::Long:
      return {.limit = one_byte};
    case AvroKind::Float:
      return {.limit = any, .width = sizeof(float)};
    case AvroKind::Double:
      return {.limit = any, .width = sizeof(double)};
    case AvroKind::Fixed:
      return {.limit = any, .width = static_cast<std::uint32_t>(type.size)};
    case AvroKind::Bytes:
    case AvroKind::String:
      if (type.logical == Logical::BigDecimal) return {};
      return {.limit = one_byte, .zeros = sign, .is_length = true};
    case AvroKind::Enum:
      return {static_cast<std::uint16_t>(std::min<std::size_t>(one_byte, 2 * type.symbols.size())),
              sign};
    case AvroKind::Union:
      if (type.inner.empty() || type.inner.front()->kind != AvroKind::Null) return {};
      return {.limit = 1};
    default:
      return {};
  }
}

class Planner {
 public:
  Planner(DecodePlan& plan, schema::Style style) : plan_(plan), style_(style) {}

  const Routine* plan(const AvroType& type, Kept kept) {
    only_values_ = kept != nullptr && kept->is_of_values();
    const Routine& first = schedule({.type = &type, .kept = kept});
    while (!jobs_.empty()) {
      const auto [job, routine] = jobs_.back();
      jobs_.pop_back();
      lay_out(job, *routine);
    }
    return &first;
  }

 private:
  /// What is around a routine's value.
  enum class Role { Alone, Element, Entry, Branch };

  struct Job {
    const AvroType* type;
    Kept kept;
    Role role = Role::Alone;
    /// The member that wraps a branch, if one does.
    std::string_view wrapper;
  };

  /// An empty routine, to be laid out later: that keeps a recursive schema from recursing here.
  const Routine& schedule(const Job& job) {
    Routine& routine = plan_.routines.emplace_back();
    jobs_.emplace_back(job, &routine);
    return routine;
  }

  std::string_view keep(std::string text) {
    const std::size_t size = text.size();
    if (size == 0) return {};
    text.append(text_padding, '\0');
    return std::string_view(plan_.texts.emplace_back(std::move(text))).substr(0, size);
  }

  Step& add(StepAction action, const AvroType& type, Kept kept) {
    // Text waits for the next step that writes, so that skipping never touches the output.
    const bool shown = kept != nullptr;
    if (only_values_ && !text_.empty()) plan_.between_values += std::exchange(text_, " ") + ' ';
    return steps_.emplace_back(
        Step{.action = action,
             .shortcut = shown || action == StepAction::End ? Shortcut() : shortcut_for(type),
             .shown = shown,
             .level = level_,
             .text = shown ? keep(std::exchange(text_, {})) : "",
             .type = &type,
             .field = field_});
  }

  void write(Kept kept, std::string_view text) {
    if (kept != nullptr) text_ += text;
  }

  void lay_out(const Job& job, Routine& routine) {
    const AvroType& type = *job.type;
    const bool wrappable = job.role == Role::Branch && type.kind != AvroKind::Null;
    level_ = wrappable ? 1 : 0;
    routine.depth = type.depth + level_;
    routine.weight = type.weight + (wrappable ? type.name.size() : 0);
    // The union's own weight covers its null, which a shortcut may pass over.
    if (job.role == Role::Branch && !wrappable) routine.weight = 0;

    const bool wrapped = wrappable && !job.wrapper.empty();
    if (wrapped) write(job.kept, "{" + in_quotes(job.wrapper) + ":");
    if (job.role == Role::Entry) {
      add(StepAction::String, map_key, job.kept);
      write(job.kept, ":");
    }
    if (type.kind == AvroKind::Record) {
      add_record(type, job.kept);
    } else {
      add_value(type, job.kept);
    }
    if (wrapped) write(job.kept, "}");
    if (job.role == Role::Element || job.role == Role::Entry) write(job.kept, ",");
    routine.idle = steps_.empty() && job.kept == nullptr;
    add(StepAction::End, type, job.kept);
    routine.steps = std::exchange(steps_, {});
  }

  void add_value(const AvroType& type, Kept kept) {
    switch (type.kind) {
      case AvroKind::Null:
        return write(kept, "null");
      case AvroKind::Enum:
        return add_enum(type, kept);
      case AvroKind::Array:
      case AvroKind::Map:
        return add_collection(type, kept);
      case AvroKind::Union:
        return add_nested(StepAction::Union, type, kept);
      case AvroKind::Record:
        if (type.weight <= flat_weight) return add_record(type, kept);
        return add_nested(StepAction::Call, type, kept);
      default:
        // `StepAction` lists the scalars as `AvroKind` does, without the null.
        static_assert(std::to_underlying(StepAction::Fixed) + 1 ==
                      std::to_underlying(AvroKind::Fixed));
        add(static_cast<StepAction>(std::to_underlying(type.kind) - 1), type, kept).size =
            type.size;
    }
  }

  void add_enum(const AvroType& type, Kept kept) {
    auto& list = symbols_[&type];
    if (list == nullptr) {
      list = &plan_.symbol_lists.emplace_back();
      for (const std::string_view symbol : type.symbols) list->push_back(keep(in_quotes(symbol)));
    }
    Step& step = add(StepAction::Enum, type, kept);
    step.symbols = list->data();
    step.size = list->size();
  }

  void add_collection(const AvroType& type, Kept kept) {
    write(kept, type.kind == AvroKind::Map ? "{" : "[");
    ++level_;
    add_nested(StepAction::Blocks, type, whole_of(kept));
    --level_;
    write(kept, type.kind == AvroKind::Map ? "}" : "]");
  }

  void add_nested(StepAction action, const AvroType& type, Kept kept) {
    if (kept != nullptr && kept->is_whole()) kept = whole_of(kept);
    auto& list = lists_[{&type, kept}];
    if (list == nullptr) {
      list = &plan_.routine_lists.emplace_back();
      for (const Job& job : jobs_within(type, kept)) list->push_back(&schedule(job));
    }
    Step& step = add(action, type, kept);
    step.routines = list->data();
    step.size = list->size();
  }

  [[nodiscard]] std::vector<Job> jobs_within(const AvroType& type, Kept kept) const {
    if (type.kind == AvroKind::Record) return {{&type, kept}};
    if (type.kind == AvroKind::Array) return {{type.inner.front(), kept, Role::Element}};
    if (type.kind == AvroKind::Map) return {{type.inner.front(), kept, Role::Entry}};

    std::map<std::string_view, std::size_t> namesakes;
    for (const AvroType* const branch : type.inner) ++namesakes[branch->short_name()];
    std::vector<Job> jobs;
    for (const AvroType* const branch : type.inner) {
      Job& job = jobs.emplace_back(Job{branch, kept, Role::Branch});
      if (style_.unions == schema::Unions::Plain) continue;
      const bool brief =
          style_.unions == schema::Unions::Short && namesakes[branch->short_name()] == 1;
      job.wrapper = brief ? branch->short_name() : std::string_view(branch->name);
      job.kept = whole_of(kept);
    }
    return jobs;
  }

  void add_record(const AvroType& record, Kept kept) {
    const std::string_view outer = field_;
    write(kept, "{");
    ++level_;
    for (const AvroField& field : record.fields) {
      field_ = field.name;
      add_field(field, kept == nullptr ? nullptr : kept->member(field.name));
    }
    --level_;
    field_ = outer;
    if (kept == nullptr) return;
    if (text_.empty()) add(StepAction::DropComma, record, kept);
    if (text_.ends_with(',')) text_.pop_back();
    text_ += '}';
  }

  void add_field(const AvroField& field, Kept kept) {
    if (kept == nullptr) return add_value(*field.type, kept);
    if (style_.hide_nulls && field.type->kind == AvroKind::Null) return;
    const std::string name = in_quotes(field.name) + ":";
    text_ += name;
    add_value(*field.type, kept);
    text_ += ',';
    if (style_.hide_nulls && field.type->kind == AvroKind::Union) {
      add(StepAction::DropNull, *field.type, kept).size = (name + "null,").size();
    }
  }

  static Kept whole_of(Kept kept) { return kept == nullptr ? nullptr : &json::Projection::whole(); }

  DecodePlan& plan_;
  schema::Style style_;
  bool only_values_ = false;
  std::vector<std::pair<Job, Routine*>> jobs_;
  std::map<std::pair<const AvroType*, Kept>, std::vector<const Routine*>*> lists_;
  std::map<const AvroType*, std::vector<std::string_view>*> symbols_;

  // The routine that is being laid out.
  std::vector<Step> steps_;
  std::string text_;
  std::uint32_t level_ = 0;
  std::string_view field_;
};

}  // namespace

std::unique_ptr<const DecodePlan> make_plan(const AvroType& root, schema::Style style,
                                            const json::Projection& projection) {
  auto plan = std::make_unique<DecodePlan>();
  plan->root = Planner(*plan, style).plan(root, &projection);
  return plan;
}

std::unique_ptr<const DecodePlan> make_skipping_plan(const AvroSchema& schema) {
  auto plan = std::make_unique<DecodePlan>();
  Planner planner(*plan, {});
  for (const AvroType& type : schema.types) plan->by_type[&type] = planner.plan(type, nullptr);
  plan->root = plan->by_type.at(schema.root);
  return plan;
}

}  // namespace sluice::avro

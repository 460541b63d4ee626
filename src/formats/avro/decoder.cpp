#include "formats/avro/decoder.h"

#include <limits>
#include <utility>

#include "formats/avro/binary.h"
#include "formats/avro/decimal.h"
#include "formats/avro/logical.h"
#include "formats/avro/plan.h"
#include "formats/avro/schema.h"

namespace sluice::avro {
namespace {

constexpr std::string_view ends_early = "the data ends early";
constexpr std::string_view bad_number = "a number is cut short or too large";
constexpr std::string_view bad_length = "a length is negative or runs past the end";
constexpr std::string_view bad_symbol = "an enum's index is missing or out of range";
constexpr std::string_view bad_branch = "a union's index is missing or out of range";

constexpr std::array<std::array<char, text_padding>, 2> booleans = {{{"false"}, {"true"}}};

[[gnu::always_inline]] inline void put(std::string_view text, schema::Writer& out) {
  if (text.size() > text_padding) [[unlikely]]
    return out.raw(text);
  std::memcpy(out.room(text_padding), text.data(), text_padding);
  out.advance(text.size());
}

/// Most of a projected decoding is spent here, where no step needs a jump through a table.
[[gnu::always_inline]] inline void take_shortcuts(const Step*& step, const char*& at,
                                                  const char* end) {
  for (; at != end; ++step) {
    const auto first = static_cast<std::uint8_t>(*at);
    if (!step->shortcut.admits(first)) return;
    std::size_t size = step->shortcut.width;
    if (step->shortcut.is_length) size += first / 2;
    if (size > static_cast<std::size_t>(end - at)) [[unlikely]]
      return;
    at += size;
  }
}

void drop_comma(schema::Writer& out) {
  if (out.text().ends_with(',')) out.truncate(out.size() - 1);
}

/// Runs a `DecodePlan`. The same code checks a value whether or not it is shown. The functions that
/// take a position return the one after what they read, or null when the data does not fit.
class PlanDecoder final : public schema::Decoder {
 public:
  PlanDecoder(SchemaPtr schema, std::unique_ptr<const DecodePlan> plan)
      : schema_(std::move(schema)), plan_(std::move(plan)) {}

  bool decode(Bytes bytes, schema::Writer& out, std::string& note) override {
    const char* const at = read(bytes.empty() ? "" : bytes, out);
    if (at == end_ && !repaired_) [[likely]]
      return true;
    explain(at, note);
    return at != nullptr;
  }

  [[gnu::always_inline]] const char* read(Bytes bytes, schema::Writer& out) {
    const char* const at = std::to_address(bytes.begin());
    end_ = at + bytes.size();
    out_ = &out;
    weight_left_ = allowance(bytes.size());
    repaired_ = false;
    return enter(*plan_->root, 1, at, json::max_depth);
  }

  /// Runs a routine on a part of what `read` last accepted, which is within the limits.
  const char* read_again(const Routine& routine, const char* at) {
    weight_left_ = std::numeric_limits<std::uint64_t>::max();
    return run(routine, 1, at, json::max_depth);
  }

  [[nodiscard]] const DecodePlan& plan() const { return *plan_; }

 private:
  [[gnu::cold]] void explain(const char* at, std::string& note) const {
    if (at == nullptr) {
      note = cause_;
      if (!field_.empty()) note.append(", in the field ").append(field_);
      return;
    }
    if (repaired_) note = "a string is not UTF-8, and U+FFFD stands for some of its bytes";
    if (at == end_) return;
    if (repaired_) note += "; ";
    const auto unread = end_ - at;
    note += formatted("{} after the value {} not read",
                      unread == 1 ? "1 byte" : formatted("{} bytes", unread),
                      unread == 1 ? "was" : "were");
  }

  [[gnu::cold]] const char* refuse(std::string_view cause, std::string_view field = {}) {
    cause_ = cause;
    field_ = field;
    return nullptr;
  }

  /// Passes on a refusal from a routine that `step` ran.
  [[gnu::cold]] const char* refused_within(const Step& step) {
    if (field_.empty()) field_ = step.field;
    return nullptr;
  }

  /// Runs a routine that the data chose, `count` times, with `levels` of nesting to spare.
  [[gnu::always_inline]] const char* enter(const Routine& routine, std::uint64_t count,
                                           const char* at, std::size_t levels) {
    if (routine.depth > levels) [[unlikely]]
      return refuse("the data is nested too deeply");
    std::uint64_t weight = 0;
    if (__builtin_mul_overflow(routine.weight, count, &weight) || weight > weight_left_)
        [[unlikely]]
      return refuse("the data claims far more values than its size allows");
    weight_left_ -= weight;
    return routine.idle ? at : run(routine, count, at, levels);
  }

  [[gnu::always_inline]] const char* blocks(const Routine& item, const char* at,
                                            std::size_t levels) {
    while (true) {
      std::int64_t count = 0;
      if (!read_long(at, end_, count)) return refuse(bad_number);
      if (count == 0) return at;
      at = count > 0 ? enter(item, count, at, levels)
                     : sized_block(item, 0 - static_cast<std::uint64_t>(count), at, levels);
      if (at == nullptr) return nullptr;
    }
  }

  [[gnu::noinline]] const char* sized_block(const Routine& item, std::uint64_t count,
                                            const char* at, std::size_t levels) {
    Bytes block;
    if (!read_bytes(at, end_, block)) return refuse(bad_length);
    const char* const after = enter(item, count, std::to_address(block.begin()), levels);
    if (after != nullptr && after != at) return refuse("a block's size is not that of its items");
    return after;
  }

  /// Checks and shows the content of a bytes or fixed.
  [[gnu::noinline]] bool binary(const Step& step, Bytes bytes) {
    const Logical logical = step.type->logical;
    if (logical == Logical::Decimal || logical == Logical::BigDecimal) {
      const auto decimal = logical == Logical::Decimal ? StoredDecimal{bytes, step.type->scale}
                                                       : read_big_decimal(bytes);
      if (!decimal || decimal->integer.size() > max_decimal_size) return false;
      if (step.shown) show_decimal(*decimal, *out_);
    } else if (!step.shown) {
      return true;
    } else if (logical == Logical::Uuid) {
      show_uuid(bytes, *out_);
    } else if (logical == Logical::Duration) {
      show_duration(bytes, *out_);
    } else {
      show_bytes(bytes, scratch_, *out_);
    }
    return true;
  }

  [[gnu::noinline]] void integer(const AvroType& type, std::int64_t value) {
    if (type.logical == Logical::None) return out_->integer(value);
    show_time(type, value, *out_);
  }

  const char* run(const Routine& routine, std::uint64_t count, const char* at, std::size_t levels) {
    const char* const end = end_;
    schema::Writer& out = *out_;
    for (const Step* next = routine.steps.data();;) {
      take_shortcuts(next, at, end);
      const Step& step = *next++;
      if (!step.text.empty()) put(step.text, out);
      std::int64_t number = 0;
      std::size_t index = 0;
      Bytes bytes;
      switch (step.action) {
        case StepAction::Boolean:
          if (at == end) return refuse(ends_early, step.field);
          index = static_cast<std::uint8_t>(*at++);
          if (index > 1) return refuse("a boolean is neither 0 nor 1", step.field);
          if (step.shown) put({booleans[index].data(), 5 - index}, out);
          break;
        case StepAction::Int:
          if (!read_int(at, end, number)) return refuse(bad_number, step.field);
          if (step.shown) integer(*step.type, number);
          break;
        case StepAction::Long:
          if (!read_long(at, end, number)) return refuse(bad_number, step.field);
          if (step.shown) integer(*step.type, number);
          break;
        case StepAction::Float:
          if (!read_fixed(at, end, sizeof(float), bytes)) return refuse(ends_early, step.field);
          if (step.shown) out.real(load<float>(bytes));
          break;
        case StepAction::Double:
          if (!read_fixed(at, end, sizeof(double), bytes)) return refuse(ends_early, step.field);
          if (step.shown) out.real(load<double>(bytes));
          break;
        case StepAction::String:
          if (!read_bytes(at, end, bytes)) return refuse(bad_length, step.field);
          if (step.shown && !out.string(bytes)) repaired_ = true;
          break;
        case StepAction::Bytes:
          if (!read_bytes(at, end, bytes)) return refuse(bad_length, step.field);
          if (!binary(step, bytes)) return refuse("a decimal is malformed or too long", step.field);
          break;
        case StepAction::Fixed:
          if (!read_fixed(at, end, step.size, bytes)) return refuse(ends_early, step.field);
          if (step.shown) binary(step, bytes);
          break;
        case StepAction::Enum:
          if (!read_index(at, end, step.size, index)) return refuse(bad_symbol, step.field);
          if (step.shown) put(step.symbols[index], out);
          break;
        case StepAction::Blocks:
          at = blocks(*step.routines[0], at, levels - step.level);
          if (at == nullptr) return refused_within(step);
          if (step.shown) drop_comma(out);
          break;
        case StepAction::Union:
          if (!read_index(at, end, step.size, index)) return refuse(bad_branch, step.field);
          at = enter(*step.routines[index], 1, at, levels - step.level);
          if (at == nullptr) return refused_within(step);
          break;
        case StepAction::Call:
          // The weight and depth of this routine cover those of the record.
          at = run(*step.routines[0], 1, at, levels - step.level);
          if (at == nullptr) return refused_within(step);
          break;
        case StepAction::DropNull:
          if (out.text().ends_with("null,")) out.truncate(out.size() - step.size);
          break;
        case StepAction::DropComma:
          drop_comma(out);
          break;
        case StepAction::End:
          if (--count == 0) return at;
          next = routine.steps.data();
          break;
        default:
          std::unreachable();
      }
    }
  }

  SchemaPtr schema_;
  std::unique_ptr<const DecodePlan> plan_;
  std::string scratch_;

  // The state of the current call to `read`.
  const char* end_ = nullptr;
  schema::Writer* out_ = nullptr;
  std::uint64_t weight_left_ = 0;
  bool repaired_ = false;
  std::string_view cause_;
  std::string_view field_;
};

class PlanSkipper final : public Skipper {
 public:
  explicit PlanSkipper(const SchemaPtr& schema) : decoder_(schema, make_skipping_plan(*schema)) {}

  const char* check(Bytes bytes) override { return decoder_.read(bytes, unused_); }

  [[nodiscard]] const Routine& routine_for(const AvroType& type) const override {
    return *decoder_.plan().by_type.at(&type);
  }

  const char* skip(const Routine& routine, const char* at) override {
    return decoder_.read_again(routine, at);
  }

 private:
  PlanDecoder decoder_;
  schema::Writer unused_;
};

}  // namespace

std::unique_ptr<Skipper> make_skipper(const SchemaPtr& schema) {
  return std::make_unique<PlanSkipper>(schema);
}

std::unique_ptr<schema::Decoder> make_decoder(SchemaPtr schema, schema::Style style,
                                              const json::Projection& projection) {
  auto plan = make_plan(*schema->root, style, projection);
  return std::make_unique<PlanDecoder>(std::move(schema), std::move(plan));
}

}  // namespace sluice::avro

#include "base/text/regex_engine.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <limits>
#include <new>
#include <span>

#include "base/core/bytes.h"
#include "base/core/owned.h"
#include "base/text/utf8.h"

namespace sluice::text {
namespace {

// A record allows a fixed number of steps, and more for each of its bytes. A long pattern gets a
// further step a byte for each of its items, which is what one pass without backtracking can take.
constexpr std::uint64_t fixed_allowance = 4'000'000 * RegexMeter::step_cost;
constexpr std::uint64_t least_allowance_per_byte = 32 * RegexMeter::step_cost;
constexpr std::size_t most_items_allowed_for = 1000;

constexpr std::size_t most_literals_checked = 4;

// A stack's pages are only taken as it grows. A repeated group keeps a frame for each turn.
constexpr std::size_t usual_stack = mib;
constexpr std::size_t large_stack_per_byte = 96;
constexpr std::size_t largest_stack = 1024 * mib;
constexpr std::uint32_t interpreter_heap_kib = 128 * kib;

template <auto Free, typename T>
Owned<T, Free> own(T* pointer) {
  if (pointer == nullptr) throw std::bad_alloc();
  return Owned<T, Free>(pointer);
}

using Context = Owned<pcre2_match_context, pcre2_match_context_free>;
using Stack = Owned<pcre2_jit_stack, pcre2_jit_stack_free>;

/// Null when there is no such memory, or no JIT. PCRE2 then uses a small stack of its own.
Stack make_stack(std::size_t size) {
  return Stack(pcre2_jit_stack_create(32 * kib, size, nullptr));
}

PCRE2_SPTR code_units(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

struct ThreadState {
  ThreadState() {
    for (const Context* context : {&plain, &metered}) {
      pcre2_jit_stack_assign(context->get(), nullptr, stack.get());
      pcre2_set_heap_limit(context->get(), interpreter_heap_kib);
      pcre2_set_match_limit(context->get(), std::numeric_limits<std::uint32_t>::max());
    }
  }

  Owned<pcre2_match_data, pcre2_match_data_free> match =
      own<pcre2_match_data_free>(pcre2_match_data_create(1, nullptr));
  Stack stack = make_stack(usual_stack);
  Context plain = own<pcre2_match_context_free>(pcre2_match_context_create(nullptr));
  Context metered = own<pcre2_match_context_free>(pcre2_match_context_create(nullptr));
  RegexMeter meter;
  std::span<const RegexMeter::Stop> stops;
  std::uint32_t captures = 0;
};

ThreadState& thread_state() {
  thread_local ThreadState state;
  return state;
}

std::size_t longest_capture(const pcre2_callout_block& block) {
  std::size_t longest = 1;
  for (std::size_t group = 1; group < block.capture_top; ++group) {
    const std::size_t begin = block.offset_vector[2 * group];
    const std::size_t end = block.offset_vector[(2 * group) + 1];
    if (begin < end && end <= block.subject_length) longest = std::max(longest, end - begin);
  }
  return longest;
}

int report_step(pcre2_callout_block* block, void* data) {
  ThreadState& state = *static_cast<ThreadState*>(data);
  const RegexMeter::Stop& stop = state.stops[block->pattern_position];
  const std::size_t repeat_size = stop.is_reference ? longest_capture(*block) : 1;
  // PCRE2 copies every capture for each report.
  const auto verdict =
      state.meter.arrive(stop, block->current_position, repeat_size, state.captures);
  if (verdict == RegexMeter::Verdict::OverBudget) return PCRE2_ERROR_CALLOUT;
  return verdict == RegexMeter::Verdict::Backtrack ? 1 : 0;
}

bool is_answer(int outcome) { return outcome >= 0 || outcome == PCRE2_ERROR_NOMATCH; }

std::string reason_for(int error) {
  std::array<PCRE2_UCHAR, 256> reason{};
  const int size = pcre2_get_error_message(error, reason.data(), reason.size());
  return {reason.begin(), reason.begin() + std::max(size, 0)};
}

std::size_t reach_of(const RegexShape& shape, std::string_view pattern) {
  if (shape.items.empty()) {
    const bool repeats = pattern.find_first_of("*+{") != std::string_view::npos;
    return repeats || pattern.contains("\\X") ? RegexItem::unbounded : 1;
  }
  std::size_t reach = 1;
  for (const RegexItem& item : shape.items) {
    if (item.max <= 1) continue;
    if (item.max == RegexItem::unbounded || item.kind == RegexItem::Kind::Close) {
      return RegexItem::unbounded;
    }
    reach += item.max;
  }
  return reach;
}

}  // namespace

class RegexEngine::Code {
 public:
  explicit Code(pcre2_code* code) : code_(code) {
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    std::size_t machine_code_size = 0;
    pcre2_pattern_info(code, PCRE2_INFO_JITSIZE, &machine_code_size);
    has_machine_code_ = machine_code_size > 0;
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &captures_);
  }

  static Result<CodePtr> compile(std::string_view pattern, std::uint32_t flags) {
    const auto context = own<pcre2_compile_context_free>(pcre2_compile_context_create(nullptr));
    pcre2_set_newline(context.get(), PCRE2_NEWLINE_LF);
    int error = 0;
    std::size_t offset = 0;
    pcre2_code* code =
        pcre2_compile(code_units(pattern), pattern.size(), flags, &error, &offset, context.get());
    if (code != nullptr) return std::make_shared<const Code>(code);
    return fail(Fault::Invalid, "the regular expression does not compile at position {}: {}",
                count_code_points(pattern.substr(0, offset)), reason_for(error));
  }

  int run(std::string_view text, std::size_t from, const ThreadState& state,
          const Context& context) const {
    const auto match = has_machine_code_ ? pcre2_jit_match : pcre2_match;
    return match(code_.get(), code_units(text), text.size(), from, PCRE2_NO_UTF_CHECK,
                 state.match.get(), context.get());
  }

  /// The items that the program reports. A counted group holds several copies of each.
  [[nodiscard]] std::vector<Span> items() const {
    std::vector<Span> spans;
    const auto add = [](pcre2_callout_enumerate_block* block, void* data) {
      static_cast<std::vector<Span>*>(data)->emplace_back(
          block->pattern_position, block->pattern_position + block->next_item_length);
      return 0;
    };
    pcre2_callout_enumerate(code_.get(), add, &spans);
    std::ranges::sort(spans);
    spans.erase(std::ranges::unique(spans).begin(), spans.end());
    return spans;
  }

  [[nodiscard]] std::uint32_t captures() const { return captures_; }

 private:
  Owned<pcre2_code, pcre2_code_free> code_;
  bool has_machine_code_ = false;
  std::uint32_t captures_ = 0;
};

Result<RegexEngine> RegexEngine::compile(std::string_view pattern, RegexOptions options) {
  std::uint32_t flags = PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C;
  if (options.ignore_case) flags |= PCRE2_CASELESS;
  if (options.whole_text) flags |= PCRE2_ANCHORED | PCRE2_ENDANCHORED;
  CodePtr plain = SLUICE_TRY(Code::compile(pattern, flags));
  return RegexEngine(pattern, std::move(plain),
                     Code::compile(pattern, flags | PCRE2_AUTO_CALLOUT).value_or(nullptr));
}

RegexEngine::RegexEngine(std::string_view pattern, CodePtr plain, CodePtr metered)
    : plain_(std::move(plain)),
      metered_(std::move(metered)),
      shape_(pattern, metered_ ? metered_->items() : std::vector<Span>()),
      stops_(RegexMeter::stops_of(shape_, pattern.size())),
      reach_(reach_of(shape_, pattern)),
      allowance_per_byte_(
          least_allowance_per_byte +
          (std::min(shape_.items.size(), most_items_allowed_for) * (RegexMeter::step_cost + 1))) {
  std::vector<std::string> longest = shape_.literals;
  std::ranges::stable_sort(longest, std::greater(), &std::string::size);
  longest.resize(std::min(longest.size(), most_literals_checked));
  for (const std::string& literal : longest) literals_.emplace_back(literal);
}

/// Each start position gets an equal share of the record's budget.
std::uint32_t RegexEngine::safe_match_limit(std::size_t text_size, std::size_t record_size) const {
  const std::uint64_t share =
      (fixed_allowance / (std::max(record_size, text_size) + 1)) + least_allowance_per_byte;
  return static_cast<std::uint32_t>(share / std::min(reach_, text_size + 1));
}

int RegexEngine::run_metered(std::string_view text, std::size_t from, std::uint64_t allowance,
                             RegexBudget& budget) const {
  ThreadState& state = thread_state();
  state.stops = stops_;
  state.captures = metered_->captures();
  pcre2_set_callout(state.metered.get(), report_step, &state);
  const auto run = [&] {
    state.meter.start(shape_.runs.size(), {.begin = from, .end = text.size()}, allowance);
    return metered_->run(text, from, state, state.metered);
  };

  int outcome = run();
  if (outcome == PCRE2_ERROR_JIT_STACKLIMIT) {
    const Stack large = make_stack(
        std::min(largest_stack, (16 * usual_stack) + (large_stack_per_byte * text.size())));
    pcre2_jit_stack_assign(state.metered.get(), nullptr, large.get());
    outcome = run();
    pcre2_jit_stack_assign(state.metered.get(), nullptr, state.stack.get());
  }
  budget.spent_ += state.meter.spent();
  return outcome;
}

Result<std::optional<Span>> RegexEngine::find(std::string_view text, std::size_t from,
                                              RegexBudget& budget) const {
  const ThreadState& state = thread_state();
  const std::uint64_t allowance = fixed_allowance + (budget.record_size_ * allowance_per_byte_);
  budget.spent_ += text.size() - from + 1;

  int outcome = PCRE2_ERROR_MATCHLIMIT;
  const std::uint32_t limit = safe_match_limit(text.size(), budget.record_size_);
  if (limit > 1 && budget.spent_ <= allowance) {
    pcre2_set_match_limit(state.plain.get(), limit);
    outcome = plain_->run(text, from, state, state.plain);
  }
  if (!is_answer(outcome)) {
    const auto is_absent = [&](const FoldedSearch& literal) { return !literal.find(text, from); };
    if (std::ranges::any_of(literals_, is_absent)) return std::nullopt;
    if (metered_ && budget.spent_ <= allowance) {
      outcome = run_metered(text, from, allowance - budget.spent_, budget);
    }
  }

  if (outcome == PCRE2_ERROR_NOMATCH) return std::nullopt;
  if (outcome < 0) {
    const bool out_of_steps = outcome == PCRE2_ERROR_CALLOUT || outcome == PCRE2_ERROR_MATCHLIMIT;
    return fail(Fault::Limit,
                "the regular expression {} on a single record and was stopped, so the scan was "
                "abandoned rather than leave the record unchecked; simplify or anchor the pattern",
                out_of_steps ? "took too long" : "needed too much memory");
  }
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(state.match.get());
  return Span{.begin = bounds[0], .end = bounds[1]};
}

}  // namespace sluice::text

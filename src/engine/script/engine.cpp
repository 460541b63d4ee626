#include "engine/script/engine.h"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <random>
#include <ranges>

#include "base/core/ascii.h"
#include "base/core/strings.h"
#include "engine/script/heap.h"
#include "engine/script/limits.h"
#include "engine/script/values.h"
#include "engine/script/verdict_cache.h"

namespace sluice::script {
namespace {

constexpr std::string_view parameters =
    "key,value,headers,offset,partition,timestamp,keySize,valueSize,keyText,valueText";
constexpr const char* file_name = "script";
/// QuickJS counts this many instructions between two calls of its interrupt handler.
constexpr std::uint64_t instructions_per_call = 10'000;

/// QuickJS's parser quotes the token that it stopped at, and an error must not repeat the script.
std::string without_quoted_words(std::string reason) {
  const std::size_t first = reason.find('\'');
  if (first == std::string::npos || reason.starts_with("expect")) return reason;
  const std::size_t last = reason.rfind('\'');
  const std::size_t size = last == first ? std::string::npos : last - first + 1;
  const auto is_punctuation = [](unsigned char byte) { return std::ispunct(byte) != 0; };
  if (!std::ranges::all_of(reason.substr(first, size), is_punctuation))
    reason.replace(first, size, "'…'");
  return reason;
}

}  // namespace

Error out_of_memory() {
  return {Fault::Limit, formatted("the script needed more than {} MB of memory", max_memory / mib)};
}

class Engine::State {
 public:
  State(const std::string& body, Abandon give_up, std::size_t stack)
      : abandon_(give_up),
        reads_(reads_of(body)),
        verdicts_(body, reads_),
        runtime_(JS_NewRuntime2(&allocator, this)),
        context_(JS_NewContext(runtime_)),
        values_(context_),
        lines_(1 + std::ranges::count(body, '\n')) {
    JS_SetMaxStackSize(runtime_, stack);
    JS_SetInterruptHandler(runtime_, count_instructions, this);
    JS_SetContextOpaque(context_, this);
    // The engine's own generator would be rewound, and give every record the same numbers.
    const JSValue math = JS_GetPropertyStr(context_, JS_GetGlobalObject(context_), "Math");
    JS_SetPropertyStr(context_, math, "random", JS_NewCFunction(context_, random, "random", 0));
    watch_clock();
  }

  Result<> compile(const std::string& body) {
    const std::string function = formatted("({}){{\n{}\n}}", parameters, body);
    // After a brace that closed the function early, a method can only go on with a comma or a
    // brace, and a declaration with neither. So a body that fits both stays inside.
    for (const std::string& source : {"function f" + function, "({f" + function + "})"}) {
      if (!compiles(source)) return fail(syntax_error());
    }
    // Outside a function, a `return` is an error.
    if (compiles(without_bare_returns(body))) {
      return fail(Fault::Invalid,
                  "the script never returns a value: it is a function's body, as in `return "
                  "value.paid`, with the value on the same line as the word");
    }
    JS_GetException(context_);
    if (const auto line = stranded_return(body)) {
      return fail(Fault::Invalid,
                  "the script never returns a value at line {}: a line break ends a `return`, so "
                  "start the value on that line",
                  *line);
    }
    make_room_for_names();
    heap_.pack_next_blocks();
    const std::string source = "(function" + function + ")";
    function_ = JS_Eval(context_, source.c_str(), source.size(), file_name, JS_EVAL_TYPE_GLOBAL);
    if (JS_IsException(function_) != 0) return fail(syntax_error());
    heap_.pack_next_blocks();
    make_methods_named_in(body);
    blank_key_ = values_.blank_for(reads_.key.need);
    blank_value_ = values_.blank_for(reads_.value.need);
    heap_.mark();
    return {};
  }

  Result<bool> run(const ScriptRecord& record) {
    if (reads_.key.parsed) SLUICE_TRY(key_.take(record.key, reads_.key.need));
    if (reads_.value.parsed) SLUICE_TRY(value_.take(record.value, reads_.value.need));
    if (const std::optional<bool> known = verdicts_.recall(key_, value_)) return *known;

    const std::uint64_t budget =
        instruction_budget(record.key.text.value_or("").size() +
                           record.value.text.value_or("").size() + record.headers.size());
    instructions_left_ = budget;
    const bool passed = SLUICE_TRY(call(record));
    // A smaller record has a smaller budget.
    if (repeatable_ && budget - instructions_left_ <= instruction_budget(0))
      verdicts_.remember(passed);
    return passed;
  }

 private:
  Result<bool> call(const ScriptRecord& record) {
    heap_.rewind();
    const auto& [key, value] = std::tie(record.key, record.value);
    std::array arguments{SLUICE_TRY(values_.parsed(key_, blank_key_)),
                         SLUICE_TRY(values_.parsed(value_, blank_value_)),
                         reads_.headers ? values_.headers(record.headers) : JS_NULL,
                         JS_NewInt64(context_, record.offset),
                         JS_NewInt32(context_, record.partition),
                         JS_NewInt64(context_, record.timestamp),
                         JS_NewInt32(context_, key.size),
                         JS_NewInt32(context_, value.size),
                         reads_.key.text ? values_.text(key.text) : JS_NULL,
                         reads_.value.text ? values_.text(value.text) : JS_NULL};
    const JSValue result =
        JS_Call(context_, function_, JS_UNDEFINED, arguments.size(), arguments.data());
    if (JS_IsException(result) != 0) return fail(thrown());
    // A promise is truthy, so it would match every record. Other objects have a negative state.
    if (JS_IsObject(result) != 0 && static_cast<int>(JS_PromiseState(context_, result)) >= 0) {
      return fail(Fault::Invalid, "the script returned a promise, and nothing waits for one");
    }
    return JS_ToBool(context_, result) != 0;
  }

  static State& of(JSMallocState* books) { return *static_cast<State*>(books->opaque); }

  static void* allocate(JSMallocState* books, std::size_t size) {
    const bool fits = size <= max_memory && books->malloc_size + size <= max_memory;
    void* const block = fits ? of(books).heap_.allocate(size) : nullptr;
    if (block == nullptr) of(books).abandon(out_of_memory());
    books->malloc_size += Heap::size_of(block);
    return block;
  }

  static void release(JSMallocState* books, void* block) {
    if (block == nullptr) return;
    books->malloc_size -= Heap::size_of(block);
    of(books).heap_.release(block);
  }

  static void* resize(JSMallocState* books, void* block, std::size_t size) {
    if (size == 0) {
      release(books, block);
      return nullptr;
    }
    if (block == nullptr) return allocate(books, size);
    const std::size_t had = Heap::size_of(block);
    if (size <= had && size >= had / 2) return block;
    // The two blocks count as one.
    books->malloc_size -= had;
    void* const moved = std::memcpy(allocate(books, size), block, std::min(had, size));
    of(books).heap_.release(block);
    return moved;
  }

  static std::size_t usable_size(const void* block) {
    return block != nullptr ? Heap::size_of(block) : 0;
  }

  static constexpr JSMallocFunctions allocator{allocate, release, resize, usable_size};

  static int count_instructions(JSRuntime* /*runtime*/, void* opaque) {
    State& state = *static_cast<State*>(opaque);
    if (state.instructions_left_ < instructions_per_call) {
      state.abandon({Fault::Limit, "the script ran past its instruction budget"});
    }
    state.instructions_left_ -= instructions_per_call;
    return 0;
  }

  static JSValue random(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* /*given*/) {
    State& state = *static_cast<State*>(JS_GetContextOpaque(context));
    state.repeatable_ = false;
    return JS_NewFloat64(context, static_cast<double>(state.generator_() >> 11U) * 0x1p-53);
  }

  /// Every way to the clock leads through the global `Date`, so that becomes an accessor.
  void watch_clock() {
    const JSValue global = JS_GetGlobalObject(context_);
    const JSAtom name = JS_NewAtom(context_, "Date");
    JSValue date = JS_GetProperty(context_, global, name);
    JS_DefinePropertyGetSet(context_, global, name,
                            JS_NewCFunctionData(context_, get_date, 0, 0, 1, &date),
                            JS_NewCFunction(context_, set_date, "Date", 1), JS_PROP_CONFIGURABLE);
  }

  static JSValue get_date(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* /*given*/,
                          int /*magic*/, JSValue* date) {
    static_cast<State*>(JS_GetContextOpaque(context))->repeatable_ = false;
    return JS_DupValue(context, *date);
  }

  static JSValue set_date(JSContext* context, JSValue self, int /*count*/, JSValue* given) {
    const int outcome =
        JS_DefinePropertyValueStr(context, self, "Date", JS_DupValue(context, *given),
                                  JS_PROP_CONFIGURABLE | JS_PROP_WRITABLE);
    return outcome < 0 ? JS_EXCEPTION : JS_UNDEFINED;
  }

  [[noreturn]] void abandon(const Error& error) const {
    abandon_(error);
    std::abort();
  }

  bool compiles(const std::string& source) {
    const JSValue code = JS_Eval(context_, source.c_str(), source.size(), file_name,
                                 JS_EVAL_TYPE_GLOBAL | JS_EVAL_FLAG_COMPILE_ONLY);
    const bool compiled = JS_IsException(code) == 0;
    JS_FreeValue(context_, code);
    return compiled;
  }

  /// Grows QuickJS's table of names before the heap is marked, or every record could grow it again.
  void make_room_for_names() {
    std::array<JSAtom, 256> atoms{};
    for (std::size_t i = 0; i < atoms.size(); ++i) {
      atoms[i] = JS_NewAtom(context_, formatted("spare {}", i).c_str());
    }
    for (const JSAtom atom : atoms) JS_FreeAtom(context_, atom);
  }

  /// QuickJS makes a built-in method at its first use, which every rewind would undo.
  void make_methods_named_in(std::string_view body) {
    const JSValue global = JS_GetGlobalObject(context_);
    for (const char* const type : {"String", "Array", "Number", "RegExp"}) {
      const JSValue methods =
          JS_GetPropertyStr(context_, JS_GetPropertyStr(context_, global, type), "prototype");
      for (const auto after_dot : std::views::split(body, '.')) {
        const std::string name(after_dot.begin(), std::ranges::find_if_not(after_dot, is_letter));
        JSPropertyDescriptor unused{};
        JS_GetOwnProperty(context_, &unused, methods, JS_NewAtom(context_, name.c_str()));
      }
    }
  }

  /// Turning a value into text may run the script's own code, under the same budgets.
  std::string text_of(JSValue value) {
    std::size_t size = 0;
    const char* const text = JS_ToCStringLen(context_, &size, value);
    return text != nullptr ? std::string(text, size) : "a value that has no text";
  }

  /// " at line 3", if `error` says where in the body it arose.
  std::string place_of(JSValue error) {
    if (JS_IsError(context_, error) == 0) return "";
    const std::string stack = text_of(JS_GetPropertyStr(context_, error, "stack"));
    const std::string marker = formatted("{}:", file_name);
    const std::size_t at = stack.find(marker);
    if (at == std::string::npos) return "";
    // The first line holds the parameters.
    const long line = std::strtol(&stack[at + marker.size()], nullptr, 10) - 1;
    return formatted(" at line {}", std::clamp(line, 1L, lines_));
  }

  Error syntax_error() {
    const JSValue error = JS_GetException(context_);
    std::string reason = text_of(JS_GetPropertyStr(context_, error, "message"));
    if (reason.ends_with("of parameter name")) reason += formatted(" (one of {})", parameters);
    return {Fault::Invalid, formatted("the script does not compile{}: {}", place_of(error),
                                      without_quoted_words(reason))};
  }

  Error thrown() {
    const JSValue error = JS_GetException(context_);
    const std::string text = text_of(error);
    if (text == "InternalError: string too long") return out_of_memory();
    if (text == "InternalError: stack overflow") {
      return {Fault::Limit, "the script ran past its limit on recursion depth"};
    }
    return {Fault::Invalid, formatted("the script threw{}: {}", place_of(error), text)};
  }

  Abandon abandon_;
  RecordReads reads_;
  Outline key_;
  Outline value_;
  ScriptVerdictCache verdicts_;
  /// True until a run reads the clock or `Math.random`, after which no verdict is cached.
  bool repeatable_ = true;
  Heap heap_;
  // These lie in the heap, and go with it.
  JSRuntime* runtime_;
  JSContext* context_;
  JSValue function_ = JS_UNDEFINED;
  JsValues::Blank blank_key_;
  JsValues::Blank blank_value_;

  JsValues values_;
  long lines_;
  std::uint64_t instructions_left_ = instruction_budget(0);
  std::mt19937_64 generator_{
      static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch().count())};
};

Engine::Engine(std::unique_ptr<State> state) : state_(std::move(state)) {}
Engine::Engine(Engine&& other) noexcept = default;
Engine::~Engine() = default;

Result<Engine> Engine::compile(const std::string& body, Abandon abandon, std::size_t stack) {
  auto state = std::make_unique<State>(body, abandon, stack);
  SLUICE_TRY(state->compile(body));
  return Engine(std::move(state));
}

Result<bool> Engine::run(const ScriptRecord& record) { return state_->run(record); }

}  // namespace sluice::script

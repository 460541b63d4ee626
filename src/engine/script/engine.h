#pragma once

#include <memory>
#include <string>

#include "engine/script/limits.h"
#include "engine/script/script_record.h"
#include "sluice/result.h"

namespace sluice::script {

/// QuickJS with one script compiled. Every record's run starts from the same state. A process has
/// one at a time, and that process is a worker.
class Engine {
 public:
  /// Called when a run passes its budget or its memory, in a place where the script could catch an
  /// exception. So it must end the process.
  using Abandon = void (*)(const Error& error);

  /// A refusal gives the reason and the line, and nothing of `body`. A run may use `stack` bytes of
  /// this thread's stack.
  static Result<Engine> compile(const std::string& body, Abandon abandon,
                                std::size_t stack = max_stack);

  Engine(Engine&& other) noexcept;
  ~Engine();

  /// Whether the script's result is truthy. A failure may repeat what the script threw.
  Result<bool> run(const ScriptRecord& record);

 private:
  class State;
  explicit Engine(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// What `Engine::Abandon` is told when a run takes too much memory.
Error out_of_memory();

}  // namespace sluice::script

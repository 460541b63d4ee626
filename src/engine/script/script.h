#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>

#include "engine/record/record.h"
#include "engine/script/reads.h"
#include "sluice/result.h"

namespace sluice::script {

class Process;

/// The body of a JavaScript predicate that is known to compile. It is only ever parsed and run in
/// a worker process: see `serve_if_worker`.
struct Script {
  /// Starts a worker to check it, so this also fails where there can be no sandbox. A refusal never
  /// repeats `body`.
  static Result<std::shared_ptr<const Script>> compile(std::string body);

  std::string body;
  RecordReads reads;
};

/// Runs a script for one thread. Records go to a worker process in batches, and their verdicts come
/// back in order. The worker is started when it is first needed, and again after a failure.
class Runner {
 public:
  /// Setting `stop` ends any wait, with `Fault::Cancelled`.
  Runner(std::shared_ptr<const Script> script, const std::atomic<bool>& stop);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner();

  /// Starts another batch, and gives up the verdicts that were not taken.
  void clear();

  /// Decodes and copies what the script can read of `record`.
  Result<> add(record::RecordView& record);

  [[nodiscard]] bool full() const;

  /// Whether the next record of the batch passes. The first call sends the batch. A record that
  /// could not be tested is an error, and ends the batch. After a colon, the message may repeat
  /// what the script threw, and so hold record content. `ErrorField::Code` is then the part before
  /// the colon, which is safe to log.
  Result<bool> verdict();

 private:
  Result<bool> ask();

  const std::shared_ptr<const Script> script_;
  const std::atomic<bool>& stop_;
  std::unique_ptr<Process> process_;
  std::string batch_;
  /// Records whose verdicts have not been taken.
  std::size_t waiting_ = 0;
  bool sent_ = false;
};

}  // namespace sluice::script

#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <expected>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "engine/script/admission.h"
#include "server/api/problem.h"
#include "server/api/settings.h"

namespace sluice::server {

/// Limits the reads and uploads under way, and shares the memory between them. Half of the memory
/// is divided evenly, so that each slot has some whatever the others do. The other half is lent to
/// the slots that come first. Any thread may call it, and it has to outlive its slots.
class Slots {
 public:
  /// How much memory a slot can make use of.
  enum class Need {
    Little,  ///< It waits for records, or handles few.
    Much,
  };

  /// One read's or upload's place, and its share of memory. Destroying it gives both back.
  class Slot {
   public:
    Slot(Slots& slots, std::string user, std::size_t own, std::size_t lent);
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot();

    [[nodiscard]] std::size_t memory() const { return own_ + lent_; }

    /// Admission to run a script. When all are taken, an idle slot is asked to give its own up. The
    /// result has to be dropped before this slot is.
    Result<std::shared_ptr<script::Admission>> admit_script();

    /// A slot is idle while its read only follows the topic's end, or waits for its client.
    void set_idle(bool idle) { idle_ = idle; }
    [[nodiscard]] bool asked_to_yield() const { return asked_to_yield_; }

   private:
    friend class Slots;

    Slots& slots_;
    const std::string user_;
    const std::size_t own_;
    const std::size_t lent_;
    bool runs_script_ = false;
    std::atomic<bool> idle_ = false;
    std::atomic<bool> asked_to_yield_ = false;
  };

  std::expected<std::unique_ptr<Slot>, Problem> take(const std::string& user,
                                                     const ServerLimits& limits, Need need);

  struct Use {
    std::size_t slots = 0;
    std::size_t memory = 0;
  };
  [[nodiscard]] Use use() const;

 private:
  mutable std::mutex mutex_;
  std::condition_variable freed_;
  /// Oldest first.
  std::list<Slot*> taken_;
};

}  // namespace sluice::server

#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <string>

#include "base/core/timestamp.h"

namespace sluice::server {

/// The uploads under way, so that another request can cancel one. Any thread may call it, and it
/// outlives its tickets.
class Uploads {
 public:
  struct Owner {
    std::string user;
    std::string cluster;
    std::string topic;

    bool operator==(const Owner&) const = default;
  };

  /// Keeps an upload on the list until the ticket is destroyed.
  class Ticket {
   public:
    Ticket(Uploads& uploads, Owner owner);
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    ~Ticket();

    [[nodiscard]] const std::string& id() const { return id_; }
    [[nodiscard]] bool cancelled() const { return cancelled_; }

   private:
    friend class Uploads;

    Uploads& uploads_;
    const Owner owner_;
    const std::string id_;
    std::atomic<bool> cancelled_ = false;
  };

  /// False when `owner` has no such upload.
  bool cancel(const Owner& owner, const std::string& id);

 private:
  /// Starts at the current time, so that an id does not come again after a restart.
  std::atomic<std::int64_t> last_id_ = current_time();
  std::mutex mutex_;
  std::list<Ticket*> tickets_;
};

}  // namespace sluice::server

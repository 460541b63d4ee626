#include "net/core/cancel_signal.h"

#include <sys/eventfd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <vector>

#include "base/core/timestamp.h"

namespace sluice::net {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

CancelSignal::CancelSignal() : event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

void CancelSignal::fire() {
  fired_.store(true);
  ::eventfd_write(event_.get(), 1);
}

Result<> CancelSignal::check() const {
  if (fired()) return fail(Fault::Cancelled, "cancelled");
  return {};
}

bool CancelSignal::sleep(milliseconds duration) const { return wait({}, duration).has_value(); }

Result<bool> CancelSignal::wait(std::span<pollfd> watched, milliseconds timeout) const {
  std::vector<pollfd> all(watched.begin(), watched.end());
  all.push_back({.fd = event_.get(), .events = POLLIN});
  // With no descriptor of its own, the signal is noticed between short waits.
  const milliseconds longest = event_.get() < 0 ? 20ms : 1h;
  const auto start = Clock::now();
  for (milliseconds left = timeout;;) {
    SLUICE_TRY(check());
    const int ready =
        ::poll(all.data(), all.size(), static_cast<int>(std::clamp(left, 0ms, longest).count()));
    if (ready < 0 && errno != EINTR) {
      return fail(Fault::Io, "cannot wait: {}", std::generic_category().message(errno));
    }
    SLUICE_TRY(check());
    if (ready > 0) {
      std::copy_n(all.begin(), watched.size(), watched.begin());
      return true;
    }
    left = timeout - std::chrono::floor<milliseconds>(Clock::now() - start);
    if (left <= 0ms) return false;
  }
}

}  // namespace sluice::net

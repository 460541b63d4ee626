#include "engine/spill/spool.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

namespace sluice::spill {
namespace {

constexpr std::size_t most_in_memory = 4 * mib;

std::string folder() {
  const char* const chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

std::unexpected<Error> unusable(int code) {
  return fail(Fault::Unavailable, "cannot keep a temporary copy in {}: {}; set TMPDIR", folder(),
              std::generic_category().message(code));
}

}  // namespace

Result<> Spool::append(Bytes bytes) {
  tail_ += bytes;
  if (tail_.size() < most_in_memory) return {};
  const auto failed = [this] {
    cause_.assign(errno, std::generic_category());
    return unusable(cause_.value());
  };
  if (file_.get() < 0) {
    std::string path = folder() + "/sluice-XXXXXX";
    file_ = net::Descriptor(::mkostemp(path.data(), O_CLOEXEC));
    if (file_.get() < 0) return failed();
    ::unlink(path.c_str());
  }
  for (std::size_t done = 0; done < tail_.size();) {
    const ssize_t count = ::write(file_.get(), &tail_[done], tail_.size() - done);
    if (count < 0 && errno != EINTR) return failed();
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  filed_ += tail_.size();
  tail_.clear();
  return {};
}

Result<> Spool::read(std::uint64_t position, std::size_t count, std::string& out) const {
  out.resize(position < filed_ ? std::min<std::uint64_t>(count, filed_ - position) : 0);
  for (std::size_t done = 0; done < out.size();) {
    const ssize_t got =
        ::pread(file_.get(), &out[done], out.size() - done, static_cast<off_t>(position + done));
    if (got == 0 || (got < 0 && errno != EINTR)) return unusable(got == 0 ? EIO : errno);
    if (got > 0) done += static_cast<std::size_t>(got);
  }
  if (out.size() < count) out.append(tail_, position + out.size() - filed_, count - out.size());
  return {};
}

}  // namespace sluice::spill

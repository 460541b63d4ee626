#include "engine/produce/feed.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <optional>

#include "base/core/text_file.h"
#include "engine/spill/spool.h"

namespace sluice::produce {
namespace {

constexpr int tick_milliseconds = 50;

class FileFeed final : public Feed {
 public:
  FileFeed(net::Descriptor file, std::string name, bool rewinds, bool seeks)
      : file_(std::move(file)), name_(std::move(name)), rewinds_(rewinds) {
    if (rewinds && !seeks) spool_.emplace();
  }

  Result<Bytes> next(const Tick& tick) override {
    SLUICE_TRY(tick());
    // What was appended since the first reading has not been checked.
    const std::size_t wanted =
        size_ ? std::min<std::uint64_t>(piece_size, *size_ - position_) : piece_size;
    if (wanted == 0) return Bytes();
    Bytes piece;
    if (size_ && spool_) {
      SLUICE_TRY(spool_->read(position_, wanted, buffer_));
      piece = buffer_;
    } else {
      piece = SLUICE_TRY(read(wanted, tick));
      if (size_ && piece.empty()) return fail(Fault::Io, "{} shrank after it was checked", name_);
      if (spool_) SLUICE_TRY(spool_->append(piece));
    }
    position_ += piece.size();
    return piece;
  }

  [[nodiscard]] bool rewinds() const override { return rewinds_; }

  void rewind() override {
    size_ = std::exchange(position_, 0);
    if (!spool_) ::lseek(file_.get(), 0, SEEK_SET);
  }

 private:
  Result<Bytes> read(std::size_t wanted, const Tick& tick) {
    buffer_.resize(piece_size);
    for (;;) {
      pollfd readable{.fd = file_.get(), .events = POLLIN};
      if (::poll(&readable, 1, tick_milliseconds) > 0) {
        const ssize_t count = ::read(file_.get(), buffer_.data(), wanted);
        if (count >= 0) return Bytes(buffer_.data(), static_cast<std::size_t>(count));
        if (errno != EINTR && errno != EAGAIN) return unreadable(name_, errno);
      }
      SLUICE_TRY(tick());
    }
  }

  net::Descriptor file_;
  std::string name_;
  bool rewinds_;
  std::optional<spill::Spool> spool_;
  std::string buffer_;
  std::uint64_t position_ = 0;
  /// Known once the feed has been rewound.
  std::optional<std::uint64_t> size_;
};

}  // namespace

Result<std::unique_ptr<Feed>> open_feed(const std::string& path, Passes passes) {
  const bool standard = path == "-";
  const std::string name = standard ? "standard input" : path;
  net::Descriptor file(standard ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file.get() < 0 || ::fstat(file.get(), &status) != 0) return unreadable(name, errno);
  if (S_ISDIR(status.st_mode)) return unreadable(name, EISDIR);
  return std::make_unique<FileFeed>(std::move(file), name, passes == Passes::Twice && !standard,
                                    S_ISREG(status.st_mode));
}

}  // namespace sluice::produce

#include "app/cli/terminal.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/core/strings.h"
#include "base/text/printable.h"

namespace sluice::cli {
namespace {

int descriptor(StandardStream stream) { return static_cast<int>(stream); }

std::string_view variable_or_empty(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

bool is_terminal(StandardStream stream) { return isatty(descriptor(stream)) == 1; }

bool wants_colour(StandardStream stream) {
  return is_terminal(stream) && variable_or_empty("NO_COLOR").empty() &&
         variable_or_empty("TERM") != "dumb";
}

std::size_t terminal_width(StandardStream stream) {
  winsize size{};
  return ioctl(descriptor(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

std::size_t table_width() {
  constexpr std::size_t widest = 10'000;
  if (!is_terminal(StandardStream::Out)) return 0;
  const std::size_t given = parse_integer<std::size_t>(variable_or_empty("COLUMNS")).value_or(0);
  return std::min(given > 0 ? given : terminal_width(StandardStream::Out), widest);
}

Result<> write_all(StandardStream stream, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = write(descriptor(stream), std::to_address(bytes.begin()), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      // Whoever shares the descriptor made it non-blocking.
      pollfd writable{.fd = descriptor(stream), .events = POLLOUT};
      poll(&writable, 1, -1);
    } else if (errno == EPIPE) {
      return fail(Fault::Cancelled, "the output was closed");
    } else if (errno != EINTR) {
      return fail(Fault::Io, "cannot write the output: {}", std::strerror(errno));
    }
  }
  return {};
}

Result<> print_answer(std::string_view text) {
  const auto written = write_all(StandardStream::Out, text);
  return written || written.error().fault == Fault::Cancelled ? Result<>() : written;
}

bool reader_left(StandardStream stream) {
  pollfd state{.fd = descriptor(stream)};
  return poll(&state, 1, 0) == 1 && (state.revents & POLLERR) != 0;
}

void say(std::string_view message) {
  std::string line = "sluice: ";
  text::append_printable(line, message);
  // There is nowhere left to report a failure.
  std::ignore = write_all(StandardStream::Err, line + '\n');
}

}  // namespace sluice::cli

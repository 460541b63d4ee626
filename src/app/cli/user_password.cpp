#include "app/cli/user_password.h"

#include <termios.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "app/cli/terminal.h"
#include "base/core/text_file.h"

namespace sluice::cli {
namespace {

/// As long as a terminal's line, and enough for the longest password in UTF-32.
using Buffer = std::array<char, 8 * kib>;

Result<std::string> as_text(Bytes typed) {
  if (auto text = decode_text(typed)) return text;
  return fail(Fault::Invalid, "the password is not UTF-8, which is how browsers send it");
}

Result<std::string> ask(const termios& usual, std::string_view prompt) {
  // Ctrl-C ends the line rather than the program, which would leave the echo off.
  termios quiet = usual;
  quiet.c_lflag = (quiet.c_lflag | ICANON) & ~static_cast<tcflag_t>(ECHO | ECHONL | ISIG);
  quiet.c_cc[VEOL] = usual.c_cc[VINTR];
  if (::tcsetattr(STDIN_FILENO, TCSANOW, &quiet) != 0)
    return fail(Fault::Io, "cannot turn the terminal's echo off");
  std::ignore = write_all(StandardStream::Err, prompt);
  Buffer buffer{};
  const ssize_t size = ::read(STDIN_FILENO, buffer.data(), buffer.size());
  ::tcsetattr(STDIN_FILENO, TCSANOW, &usual);
  std::ignore = write_all(StandardStream::Err, "\n");

  const std::string_view line(buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0);
  if (!line.ends_with('\n')) return fail(Fault::Cancelled, "no password was given");
  return as_text(line.substr(0, line.size() - 1));
}

Result<std::string> read_piped() {
  Buffer buffer{};
  const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), stdin);
  if (size == buffer.size())
    return fail(Fault::Invalid, "standard input is too long for a password");
  std::string text = SLUICE_TRY(as_text({buffer.data(), size}));
  text.erase(text.find_last_not_of(" \t\n") + 1);
  if (text.empty()) return fail(Fault::Invalid, "standard input holds no password");
  if (text.contains('\n'))
    return fail(Fault::Invalid, "standard input holds more than the password's one line");
  return text;
}

}  // namespace

Result<std::string> read_new_password() {
  termios usual{};
  if (::tcgetattr(STDIN_FILENO, &usual) != 0) return read_piped();
  std::string password = SLUICE_TRY(ask(usual, "Password: "));
  if (password != SLUICE_TRY(ask(usual, "Again: ")))
    return fail(Fault::Invalid, "the two passwords differ");
  return password;
}

}  // namespace sluice::cli

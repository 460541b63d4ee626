#include <termios.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/listing.h"
#include "app/cli/terminal.h"
#include "app/cli/user_store.h"
#include "base/core/strings.h"
#include "base/core/text_file.h"
#include "server/store/accounts.h"

namespace sluice::cli {
namespace {

struct UserFlags {
  std::optional<std::string> name;
  std::vector<std::string> roles;
  bool no_password = false;
  bool no_roles = false;
  ListingFlag output;
  StoreFlags store;
};

Result<std::string> name_in(const UserFlags& flags) {
  if (!flags.name) return fail(Fault::Invalid, "name a user");
  return *flags.name;
}

Result<std::vector<std::string>> roles_in(const UserFlags& flags) {
  if (!flags.roles.empty() && !flags.store.config)
    return fail(Fault::Invalid, "--role needs --config FILE, which defines the roles");
  SLUICE_TRY(store::check_roles(flags.roles, SLUICE_TRY(flags.store.resolve()).roles));
  return flags.roles;
}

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

/// A new password from standard input. A terminal is asked twice, with no echo. A pipe or a file
/// has to hold one line, in UTF-8 or with a byte order mark, and blanks at its end do not count.
Result<std::string> read_new_password() {
  termios usual{};
  if (::tcgetattr(STDIN_FILENO, &usual) != 0) return read_piped();
  std::string password = SLUICE_TRY(ask(usual, "Password: "));
  if (password != SLUICE_TRY(ask(usual, "Again: ")))
    return fail(Fault::Invalid, "the two passwords differ");
  return password;
}

Result<store::PasswordHash> new_password() {
  return store::hash_password(SLUICE_TRY(read_new_password()));
}

Result<int> add(const UserFlags& flags) {
  const std::string name = SLUICE_TRY(name_in(flags));
  SLUICE_TRY(store::check_user_name(name));
  store::UserChange given{.roles = SLUICE_TRY(roles_in(flags))};
  if (!flags.no_password) given.password = SLUICE_TRY(new_password());
  const std::string folder = SLUICE_TRY(flags.store.resolve()).data_dir;
  const auto opened = SLUICE_TRY(store::Store::open(folder));
  auto entry = cli_entry("user.add");
  SLUICE_TRY(store::add_user(*opened, name, given, entry));
  return status_done;
}

Result<int> list(const UserFlags& flags) {
  const ListingFormat format = SLUICE_TRY(flags.output.resolve());
  const auto opened = SLUICE_TRY(flags.store.open());
  const auto users = SLUICE_TRY(store::list_users(*opened));
  Listing listing({"name", "roles", "password", "created"});
  for (const store::User& user : users) {
    listing.add(
        {user.name, join(user.roles, ","), user.password ? "yes" : "no", utc_time(user.created)});
  }
  return listing.print(format);
}

// Unlike the API, these commands may remove the last admin: whoever has the store can add another.

Result<int> remove(const UserFlags& flags) {
  const std::string name = SLUICE_TRY(name_in(flags));
  const auto opened = SLUICE_TRY(flags.store.open());
  auto entry = cli_entry("user.remove");
  SLUICE_TRY(store::remove_user(*opened, name, {}, entry));
  return status_done;
}

Result<int> change(const UserFlags& flags, const std::function<Result<store::UserChange>()>& ask) {
  const std::string name = SLUICE_TRY(name_in(flags));
  const auto opened = SLUICE_TRY(flags.store.open());
  const store::UserChange asked = SLUICE_TRY(ask());
  auto entry = cli_entry("user.change");
  SLUICE_TRY(store::change_user(*opened, name, asked, {}, entry));
  return status_done;
}

Result<int> set_roles(const UserFlags& flags) {
  return change(flags, [&]() -> Result<store::UserChange> {
    if (flags.roles.empty() != flags.no_roles)
      return fail(Fault::Invalid, "give either --role for each role, or --none");
    return store::UserChange{.roles = SLUICE_TRY(roles_in(flags))};
  });
}

Result<int> set_password(const UserFlags& flags) {
  return change(flags, []() -> Result<store::UserChange> {
    return store::UserChange{.password = SLUICE_TRY(new_password())};
  });
}

std::shared_ptr<UserFlags> declare_name(Command& command) {
  auto flags = std::make_shared<UserFlags>();
  command.argument("NAME", flags->name, "The user");
  flags->store.declare(command);
  return flags;
}

void declare_role(Command& command, UserFlags& flags) {
  command.option("--role", flags.roles, "ROLE", "A role of the file; give it once for each");
}

}  // namespace

CommandAction declare_user_add(Command& command) {
  auto flags = declare_name(command);
  declare_role(command, *flags);
  command.flag("--no-password", flags->no_password, "For a user with only tokens or a proxy");
  command.examples({"sluice user add ops --role admins --config sluice.yaml",
                    "sluice user add dana --role support --config sluice.yaml < password.txt",
                    "sluice user add nightly --role payments --no-password --config sluice.yaml"});
  return [flags] { return add(*flags); };
}

CommandAction declare_user_list(Command& command) {
  auto flags = std::make_shared<UserFlags>();
  flags->store.declare(command);
  flags->output.declare(command);
  command.examples({"sluice user list --config sluice.yaml"});
  return [flags] { return list(*flags); };
}

CommandAction declare_user_remove(Command& command) {
  command.examples({"sluice user remove intern --config sluice.yaml"});
  return [flags = declare_name(command)] { return remove(*flags); };
}

CommandAction declare_user_roles(Command& command) {
  auto flags = declare_name(command);
  declare_role(command, *flags);
  command.flag("--none", flags->no_roles, "Take every role away");
  command.examples({"sluice user roles ada --role support --role payments --config sluice.yaml",
                    "sluice user roles ada --none --config sluice.yaml"});
  return [flags] { return set_roles(*flags); };
}

CommandAction declare_user_password(Command& command) {
  command.examples({"sluice user password ada --config sluice.yaml"});
  return [flags = declare_name(command)] { return set_password(*flags); };
}

}  // namespace sluice::cli

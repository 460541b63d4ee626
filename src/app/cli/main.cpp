#include <csignal>
#include <exception>

#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "base/core/exhaustion.h"
#include "engine/script/worker.h"
#include "net/core/sasl.h"

int main(int argc, char** argv) try {
  using namespace sluice::cli;
  sluice::script::serve_if_worker(argc, argv);
  sluice::net::find_sasl_plugins();
  // A closed pipe shows as a failed write, so that a read can stop in good order.
  std::signal(SIGPIPE, SIG_IGN);
  // A file that reaches `ulimit -f` also shows as a failed write.
  std::signal(SIGXFSZ, SIG_IGN);
  // If SIGCHLD were inherited as ignored, a script worker's exit could not be waited for.
  std::signal(SIGCHLD, SIG_DFL);
  const Subcommand subcommands[] = {
      {"read", "Search, print or summarise the records of topics", declare_read},
      {"fields", "List a topic's fields, with their types and commonest values", declare_fields},
      {"index", "Index topics, so that a search for an id fetches little; or list the indexes",
       declare_index},
      {"produce", "Send typed records, a file or standard input to a topic", declare_produce},
      {"topics", "List topics", declare_topics},
      {"groups", "List consumer groups, or show one", declare_groups},
      {"schemas", "List a Schema Registry's subjects, or show one", declare_schemas},
      {"serdes", "List the serdes that apply to a topic", declare_serdes},
      {"serve", "Run the console and the HTTP API, with sign-in, masks and an audit trail",
       declare_serve},
      {"proxy", "Run a Kafka proxy, with filters on requests and responses", declare_proxy},
      {"mcp", "Give an assistant read-only tools, by MCP on standard input", declare_mcp},
      {"config", "Work with the configuration file"},
      {"config check", "Find the mistakes in a configuration file", declare_config_check},
      {"audit", "Print a server's audit trail as JSON Lines", declare_audit},
      {"backup", "Write a checked copy of a server's store", declare_backup},
      {"user", "Manage a server's users"},
      {"user add", "Add a user, with a password from standard input", declare_user_add},
      {"user list", "List the users", declare_user_list},
      {"user remove", "Remove a user, with all that is theirs", declare_user_remove},
      {"user roles", "Replace a user's roles", declare_user_roles},
      {"user password", "Set a user's password from standard input", declare_user_password},
      {"token", "Manage a server's tokens"},
      {"token create", "Create a token for a user, and print it once", declare_token_create},
      {"token list", "List the tokens", declare_token_list},
      {"token revoke", "Revoke a token", declare_token_revoke},
      {"completions", "Print the completion script for a shell", declare_completions},
      {"help", "Show a command's flags and examples", declare_help},
  };
  return run_command_line(subcommands, {argv + 1, argv + argc});
} catch (const std::exception& error) {
  const auto exhaustion = sluice::current_exhaustion();
  sluice::cli::say(exhaustion ? exhaustion->message : error.what());
  return sluice::cli::status_failed;
}

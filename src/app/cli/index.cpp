#include <memory>

#include "app/cli/command.h"
#include "app/cli/index_flags.h"
#include "app/cli/xdg.h"
#include "server/api/index_keeper.h"

namespace sluice::cli {
namespace {

Result<int> run_index(const IndexFlags& flags) {
  const bool builds = !flags.drop && !flags.topics.empty();
  std::error_code ignored;
  const std::pair<bool, std::string_view> rules[] = {
      {flags.drop && flags.topics.empty(), "--drop needs a topic, or '*' for all"},
      {flags.drop && (flags.follow || flags.max_rate),
       "give only one of --drop and a build's flags"},
      {!builds && !flags.drop && (flags.follow || flags.max_rate || !flags.fields.empty()),
       "name a topic to index"},
      {builds && flags.data_dir,
       "--data-dir only lists and drops: a server builds the indexes that its file names under "
       "index"},
      {flags.data_dir && !std::filesystem::is_directory(*flags.data_dir, ignored),
       "--data-dir is not a folder"},
  };
  for (const auto& [broken, message] : rules) {
    if (broken) return fail(Fault::Invalid, "{}", message);
  }
  SLUICE_TRY(flags.output.resolve());
  const auto home = flags.data_dir ? server::index_folder_in(*flags.data_dir) : index_folder();
  if (!home) return fail(Fault::Invalid, "there is no home folder for indexes; set XDG_CACHE_HOME");
  if (flags.drop) return drop_indexes(flags, *home);
  return builds ? build_indexes(flags, *home) : list_indexes(flags, *home);
}

}  // namespace

CommandAction declare_index(Command& command) {
  auto flags = std::make_shared<IndexFlags>();
  command.argument("TOPIC", flags->topics, "Topic names or globs. With none, it lists the indexes");
  command.option("--field", flags->fields, "TARGET",
                 "Index only this, such as '$.orderId', key or header:NAME; may be repeated");
  command.flag("--follow", flags->follow, "Keep indexing new records");
  command.option("--max-rate", flags->max_rate, "SIZE", "Fetch at most this much a second");
  command.flag("--drop", flags->drop, "Remove the topics' indexes");
  command.option("--data-dir", flags->data_dir, "DIR",
                 "List or drop the indexes of the server with this data folder");
  flags->output.declare(command);
  flags->serdes.declare(command);
  flags->serdes.declare_subjects(command);
  flags->connection.declare(command);
  command.examples({"sluice index orders -b localhost:9092",
                    "sluice index orders --field '$.orderId'", "sluice index",
                    "sluice index orders --drop"});
  return [flags] { return run_index(*flags); };
}

}  // namespace sluice::cli

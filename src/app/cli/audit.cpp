#include <memory>

#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "app/cli/user_store.h"
#include "base/core/time_range.h"
#include "engine/query/option_types.h"
#include "server/store/trail.h"

namespace sluice::cli {
namespace {

struct AuditFlags {
  StoreFlags store;
  std::optional<std::string> user;
  std::optional<std::string> action;
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::optional<std::string> after;
};

Result<int> print_trail(const AuditFlags& flags) {
  const Timestamp now = current_time();
  const auto start = [now](std::string_view text) { return parse_start_time(text, now); };
  const auto end = [now](std::string_view text) { return parse_end_time(text, now); };
  store::TrailQuery wanted{.user = flags.user, .action = flags.action};
  wanted.from = SLUICE_TRY(parse_flag("--from", flags.from, start));
  wanted.to = SLUICE_TRY(parse_flag("--to", flags.to, end));
  SLUICE_TRY(check_time_range(wanted.from, wanted.to));
  wanted.after = SLUICE_TRY(parse_flag("--after", flags.after, query::parse_whole<std::int64_t, 0>))
                     .value_or(0);

  const auto store = SLUICE_TRY(flags.store.open());
  // Stop at the present last entry, or a busy server could keep this command going for ever.
  wanted.before = SLUICE_TRY(store::last_entry_id(*store)) + 1;
  while (true) {
    const auto page = SLUICE_TRY(store::read_trail(*store, wanted));
    std::string lines;
    for (const auto& entry : page.entries) lines.append(entry.json).push_back('\n');
    const auto written = write_all(StandardStream::Out, lines);
    if (!written && written.error().fault != Fault::Cancelled) return fail(written.error());
    if (!written || !page.next) return status_done;
    wanted.after = *page.next;
  }
}

}  // namespace

CommandAction declare_audit(Command& command) {
  auto flags = std::make_shared<AuditFlags>();
  flags->store.declare(command);
  command.option("--user", flags->user, "NAME", "Only this user's entries");
  command.option("--action", flags->action, "ACTION", "Only this action, such as read");
  command.option("--from", flags->from, "TIME", "Only entries from this time on");
  command.option("--to", flags->to, "TIME",
                 "Only entries up to the end of this day, minute or second");
  command.option("--after", flags->after, "ID", "Only entries with a greater id");
  command.examples({"sluice audit --config sluice.yaml --user ada --from -24h"});
  return [flags] { return print_trail(*flags); };
}

}  // namespace sluice::cli

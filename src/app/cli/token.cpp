#include <memory>

#include "app/cli/command.h"
#include "app/cli/listing.h"
#include "app/cli/terminal.h"
#include "app/cli/user_store.h"
#include "base/core/strings.h"
#include "server/store/accounts.h"

namespace sluice::cli {
namespace {

struct TokenFlags {
  std::optional<std::string> user;
  std::optional<std::string> id;
  std::optional<std::string> label;
  std::optional<std::string> life;
  ListingFlag output;
  StoreFlags store;
};

Result<int> create(const TokenFlags& flags) {
  if (!flags.user) return fail(Fault::Invalid, "name the user whom the token stands for");
  store::ApiToken token{.user = *flags.user, .label = flags.label.value_or("")};
  const auto life = SLUICE_TRY(parse_flag("--life", flags.life, store::parse_token_life));
  if (life) token.expires = current_time() + life->count();
  const auto opened = SLUICE_TRY(flags.store.open());
  auto entry = cli_entry("token.create");
  const auto made = SLUICE_TRY(store::create_token(*opened, std::move(token), entry));
  const auto shown = write_all(StandardStream::Out, made.secret + '\n');
  if (shown) return status_done;
  // Nobody could use a token that was not printed, and it would count towards the user's limit.
  auto undoing = cli_entry("token.revoke");
  SLUICE_TRY(store::revoke_token(*opened, made.token.id, {}, undoing));
  return fail(shown.error());
}

Result<int> list(const TokenFlags& flags) {
  const ListingFormat format = SLUICE_TRY(flags.output.resolve());
  const auto opened = SLUICE_TRY(flags.store.open());
  if (flags.user && !SLUICE_TRY(store::find_user(*opened, *flags.user)))
    return fail(Fault::NotFound, "there is no such user");
  const auto tokens = SLUICE_TRY(store::list_tokens(*opened, flags.user));
  Listing listing({"id", "user", "label", "created", "expires"});
  for (const store::ApiToken& token : tokens) {
    listing.add({token.id, token.user, token.label, utc_time(token.created),
                 token.expires.transform(utc_time)});
  }
  return listing.print(format);
}

Result<int> revoke(const TokenFlags& flags) {
  const auto id = parse_integer<std::int64_t>(flags.id.value_or(""));
  if (!id) return fail(Fault::Invalid, "give the token's id, as `sluice token list` shows it");
  const auto opened = SLUICE_TRY(flags.store.open());
  auto entry = cli_entry("token.revoke");
  SLUICE_TRY(store::revoke_token(*opened, *id, {}, entry));
  return status_done;
}

}  // namespace

CommandAction declare_token_create(Command& command) {
  auto flags = std::make_shared<TokenFlags>();
  command.argument("NAME", flags->user, "The user whom it stands for");
  command.option("--label", flags->label, "TEXT", "What it is for");
  command.option("--life", flags->life, "DURATION", "Such as 30d (default: it does not expire)");
  flags->store.declare(command);
  command.examples(
      {"export SLUICE_TOKEN=$(sluice token create ada --life 30d --config sluice.yaml)"});
  return [flags] { return create(*flags); };
}

CommandAction declare_token_list(Command& command) {
  auto flags = std::make_shared<TokenFlags>();
  command.argument("NAME", flags->user, "Only this user's");
  flags->store.declare(command);
  flags->output.declare(command);
  command.examples({"sluice token list ada --config sluice.yaml"});
  return [flags] { return list(*flags); };
}

CommandAction declare_token_revoke(Command& command) {
  auto flags = std::make_shared<TokenFlags>();
  command.argument("ID", flags->id, "As `sluice token list` shows it");
  flags->store.declare(command);
  command.examples({"sluice token revoke 1 --config sluice.yaml"});
  return [flags] { return revoke(*flags); };
}

}  // namespace sluice::cli

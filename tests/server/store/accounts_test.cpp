#include "server/store/accounts.h"

#include <gmock/gmock.h>

#include <atomic>
#include <latch>
#include <thread>

#include "server/store/database.h"
#include "support/expect.h"
#include "support/scratch.h"

namespace sluice::store {
namespace {

using test::must;
using test::refusal;
using testing::ElementsAre;
using testing::HasSubstr;
using Names = std::vector<std::string>;

class Accounts : public testing::Test {
 protected:
  access::AuditEntry& entry() { return entry_ = {.via = "cli", .action = "test"}; }

  User add(const std::string& name, Names roles = {}) {
    return must(add_user(*store, name, {std::move(roles), PasswordHash{"first"}}, entry()));
  }

  std::string sign_in(const User& user, std::string_view replaced = {}) {
    return must(start_session(*store, user, later, replaced, entry()));
  }

  bool lives(const std::string& session) {
    return must(find_session(*store, session, now)).has_value();
  }

  std::int64_t rows(const std::string& table) {
    return must(store->database().read(
        [&](SqlConnection& db) { return db.number("SELECT count(*) FROM " + table); }));
  }

  test::Scratch scratch;
  std::shared_ptr<Store> store = must(Store::open(scratch.path("data")));
  Timestamp now = current_time();
  Timestamp later = now + 3'600'000;

 private:
  access::AuditEntry entry_;
};

TEST(AccountChecks, NamesMayBeEmailAddresses) {
  for (const std::string& name : Names{"a", "7", "o'x+y@example.org", std::string(254, 'a')})
    EXPECT_TRUE(check_user_name(name)) << name;
  for (const std::string& name : Names{"",
                                       "-a",
                                       "..",
                                       "a b",
                                       "a/b",
                                       "a,b",
                                       "a\n",
                                       "é",
                                       "anonymous",
                                       "Anonymous",
                                       std::string(255, 'a'),
                                       {'a', '\0'}})
    EXPECT_FALSE(check_user_name(name)) << name;
}

TEST(AccountChecks, AnUnknownRoleGetsASuggestion) {
  const access::Roles roles{{"support", {}}, {"payments", {}}};
  EXPECT_TRUE(check_roles(Names{"support", "payments"}, roles));
  EXPECT_THAT(refusal(check_roles(Names{"support", "paymnets"}, roles)),
              HasSubstr("no role paymnets; did you mean payments?"));
  EXPECT_THAT(refusal(check_roles(Names{"x"}, roles)), HasSubstr("are payments, support"));
  EXPECT_THAT(refusal(check_roles(Names{"x"}, {})), HasSubstr("define it"));
}

TEST(Passwords, AreCountedInCharactersAndCappedInBytes) {
  EXPECT_TRUE(check_password("12345678"));
  EXPECT_TRUE(check_password(std::string(1024, 'x')));
  EXPECT_THAT(refusal(hash_password("ééééééé")), HasSubstr("at least 8"));
  EXPECT_THAT(refusal(hash_password(std::string(1025, 'x'))), HasSubstr("at most 1024"));
}

TEST(Passwords, AreSaltedArgon2id) {
  const std::string password("before\0after", 12);
  const PasswordHash hash = must(hash_password(password));
  EXPECT_THAT(hash.text, testing::StartsWith("$argon2id$v=19$m=65536,t=2,"));
  EXPECT_NE(hash.text, must(hash_password(password)).text);
  EXPECT_TRUE(must(password_fits(hash, password)));
  EXPECT_FALSE(must(password_fits(hash, "before")));
  EXPECT_FALSE(must(password_fits(std::nullopt, "")));
}

TEST(Passwords, ACrowdIsRefusedBeyondAShortQueue) {
  constexpr int crowd = 64;
  std::atomic<int> refused = 0;
  std::latch start(crowd);
  std::vector<std::jthread> threads(crowd);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      start.arrive_and_wait();
      const auto fits = password_fits(std::nullopt, "a guess");
      if (!fits && fits.error().fault == Fault::Unavailable) ++refused;
    });
  }
  threads.clear();
  EXPECT_GT(refused, 0);
  EXPECT_LE(refused, crowd - 16);
  EXPECT_TRUE(password_fits(std::nullopt, "a guess"));
}

// Stored tokens and sessions stop working if this changes. The value is from Python's hashlib.
TEST(Secrets, TheDigestIsFixed) {
  EXPECT_EQ(digest("abc"), "0bg6uGs4jB2VvWb-eE7yQsrHmAd_OH2AKiDKIWvjs4o");
  EXPECT_NE(digest("bc", "a"), digest("c", "ab"));
}

TEST_F(Accounts, AreListedInOrderWithTheirRoles) {
  EXPECT_FALSE(must(has_users(*store)));
  add("zed");
  EXPECT_THAT(add("ops", {"b", "a", "b"}).roles, ElementsAre("a", "b"));
  EXPECT_TRUE(must(has_users(*store)));
  EXPECT_EQ(must(list_users(*store)).at(0).name, "ops");
  EXPECT_EQ(refusal(add_user(*store, "OPS", {}, entry())), "there is already a user ops");
  EXPECT_FALSE(must(find_user(*store, "OPS")));
  EXPECT_EQ(rows("audit"), 2);
}

TEST_F(Accounts, NothingChangesWhenTheTrailCannotBeWritten) {
  const User user = add("ops", {"a"});
  const std::string session = sign_in(user);
  const auto made = must(create_token(*store, {.user = "ops"}, entry()));
  must(store->database().write([](SqlConnection& db) {
    return db.script(
        "CREATE TRIGGER jam BEFORE INSERT ON audit BEGIN SELECT RAISE(ABORT, 'x'); END");
  }));
  const auto failed = [](const auto& result) {
    return !result && result.error().fault == Fault::Io;
  };
  EXPECT_TRUE(failed(add_user(*store, "new", {}, entry())));
  EXPECT_TRUE(failed(change_user(*store, "ops", {.roles = Names{}}, {}, entry())));
  EXPECT_TRUE(failed(remove_user(*store, "ops", {}, entry())));
  EXPECT_TRUE(failed(create_token(*store, {.user = "ops"}, entry())));
  EXPECT_TRUE(failed(revoke_token(*store, made.token.id, {}, entry())));
  EXPECT_TRUE(failed(start_session(*store, user, later, {}, entry())));
  EXPECT_TRUE(failed(change_own_password(*store, user, {"second"}, {}, entry())));
  EXPECT_TRUE(failed(end_session(*store, session, entry())));
  for (const char* table : {"users", "user_roles", "tokens", "sessions"})
    EXPECT_EQ(rows(table), 1) << table;
  EXPECT_EQ(must(find_user(*store, "ops"))->password->text, "first");
}

TEST_F(Accounts, TheLastVitalRoleStays) {
  const Names vital{"admin", "root"};
  add("plain");
  EXPECT_TRUE(remove_user(*store, "plain", vital, entry()));
  add("one", {"admin"});
  add("two", {"root"});
  EXPECT_TRUE(change_user(*store, "two", {.roles = Names{}}, vital, entry()));
  EXPECT_THAT(refusal(remove_user(*store, "one", vital, entry())), HasSubstr("last admin"));
  EXPECT_FALSE(change_user(*store, "one", {.roles = Names{"x"}}, vital, entry()));
  EXPECT_THAT(must(find_user(*store, "one"))->roles, ElementsAre("admin"));
  EXPECT_TRUE(change_user(*store, "one", {.roles = Names{"root"}}, vital, entry()));
}

TEST_F(Accounts, ATokenEndsAtItsExpiryOrWhenItsOwnerRevokesIt) {
  add("ops", {"a"});
  const auto made = must(create_token(*store, {.user = "ops", .expires = later}, entry()));
  EXPECT_THAT(must(find_token(*store, made.secret, later - 1))->user.roles, ElementsAre("a"));
  EXPECT_FALSE(must(find_token(*store, made.secret, later)));
  EXPECT_FALSE(must(find_token(*store, digest(made.secret), now)));
  EXPECT_FALSE(lives(made.secret));
  EXPECT_THAT(must(list_tokens(*store, "other")), testing::IsEmpty());
  EXPECT_FALSE(revoke_token(*store, made.token.id, "other", entry()));
  EXPECT_TRUE(revoke_token(*store, made.token.id, "ops", entry()));
  EXPECT_FALSE(must(find_token(*store, made.secret, now)));
}

TEST_F(Accounts, ANamesakeInheritsNothing) {
  const std::string session = sign_in(add("ops", {"a"}));
  const auto made = must(create_token(*store, {.user = "ops"}, entry()));
  must(remove_user(*store, "ops", {}, entry()));
  EXPECT_THAT(add("ops").roles, testing::IsEmpty());
  EXPECT_FALSE(lives(session));
  EXPECT_FALSE(must(find_token(*store, made.secret, now)));
  EXPECT_EQ(rows("user_roles") + rows("tokens") + rows("sessions"), 0);
}

TEST_F(Accounts, ASignInSweepsExpiredSessionsAndEndsTheOneItReplaces) {
  const User user = add("ops");
  EXPECT_FALSE(lives(must(start_session(*store, user, now, {}, entry()))));
  const std::string first = sign_in(user);
  const std::string second = sign_in(user, first);
  EXPECT_FALSE(lives(first));
  EXPECT_TRUE(lives(second));
  EXPECT_EQ(rows("sessions"), 1);
}

TEST_F(Accounts, ANewPasswordEndsSessionsAndSignInsUnderWay) {
  const User user = add("ops");
  const std::string kept = sign_in(user);
  const std::string other = sign_in(user);
  const std::string bystander = sign_in(add("zed"));
  must(change_own_password(*store, user, {"second"}, kept, entry()));
  EXPECT_TRUE(lives(kept));
  EXPECT_FALSE(lives(other));
  EXPECT_FALSE(start_session(*store, user, later, {}, entry()));
  EXPECT_FALSE(change_own_password(*store, user, {"third"}, kept, entry()));
  must(change_user(*store, "ops", {.password = PasswordHash{"third"}}, {}, entry()));
  EXPECT_FALSE(lives(kept));
  EXPECT_TRUE(lives(bystander));
}

}  // namespace
}  // namespace sluice::store

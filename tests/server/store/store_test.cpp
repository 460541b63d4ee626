#include "server/store/store.h"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>
#include <set>
#include <sstream>
#include <thread>

#include "server/store/accounts.h"
#include "server/store/backup.h"
#include "server/store/database.h"
#include "server/store/migrations.h"
#include "server/store/searches.h"
#include "server/store/trail.h"
#include "support/expect.h"
#include "support/scratch.h"

namespace sluice::store {
namespace {

namespace fs = std::filesystem;
using test::must;
using test::refusal;

std::string bytes_of(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

std::vector<std::string> texts(SqlConnection& connection, std::string_view sql) {
  return must(connection.all(sql, {}, [](const Row& row) { return row.text(0); }));
}

class StoreTest : public testing::Test {
 protected:
  std::shared_ptr<Store> open() { return must(Store::open(folder)); }

  /// As another program would connect. It makes the file if need be.
  std::unique_ptr<SqlConnection> connect() {
    if (!fs::exists(file)) scratch.write("sluice.db", "");
    return must(SqlConnection::open(file, lock_patience));
  }

  void expect_refused_untouched(std::string_view cause) {
    const std::string before = bytes_of(file);
    const std::string message = refusal(Store::open(folder));
    EXPECT_TRUE(message.contains(cause) && message.starts_with(file)) << message;
    EXPECT_TRUE(bytes_of(file) == before) << message;
    EXPECT_EQ(std::ranges::distance(fs::directory_iterator(folder)), 1) << message;
  }

  const test::Scratch scratch;
  const std::string folder = scratch.path("");
  const std::string file = scratch.path("sluice.db");
};

TEST_F(StoreTest, ANewStoreIsPrivateAndDurable) {
  const std::string deep = scratch.path("a/b/data/");
  const auto store = must(Store::open(deep));
  must(store->record({.action = "read"}));
  EXPECT_EQ(fs::status(deep).permissions(), fs::perms::owner_all);
  for (const char* name : {"sluice.db", "sluice.db-wal", "sluice.db-shm"})
    EXPECT_EQ(fs::status(deep + name).permissions(),
              fs::perms::owner_read | fs::perms::owner_write);
  must(store->database().write([](SqlConnection& connection) -> Result<> {
    EXPECT_EQ(texts(connection, "PRAGMA journal_mode").at(0), "wal");
    EXPECT_EQ(must(connection.number("PRAGMA synchronous")), 2);
    EXPECT_EQ(must(connection.number("PRAGMA foreign_keys")), 1);
    return {};
  }));
}

TEST_F(StoreTest, ManyOpenANewStoreAtOnce) {
  std::vector<std::future<Result<std::int64_t>>> openers(8);
  for (auto& opener : openers) {
    opener = std::async(std::launch::async, [&] { return open()->record({.action = "read"}); });
  }
  std::set<std::int64_t> ids;
  for (auto& opener : openers) ids.insert(must(opener.get()));
  EXPECT_EQ(ids.size(), openers.size());
}

TEST_F(StoreTest, OpenExistingMakesNothing) {
  EXPECT_EQ(Store::open_existing(scratch.path("none")).error().fault, Fault::NotFound);
  EXPECT_EQ(Store::open_existing(folder).error().fault, Fault::NotFound);
  EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(StoreTest, RefusesANewerRelease) {
  open();
  must(connect()->script("PRAGMA user_version = 1000"));
  expect_refused_untouched("newer release of Sluice: it has format 1000");
}

TEST_F(StoreTest, RefusesAnotherProgramsDatabase) {
  for (const char* sql :
       {"CREATE TABLE t (x)", "PRAGMA application_id = 7", "PRAGMA user_version = 1",
        "PRAGMA journal_mode = WAL; CREATE TABLE t (x)"}) {
    fs::remove(file);
    must(connect()->script(sql));
    expect_refused_untouched("another program's database");
  }
}

TEST_F(StoreTest, RefusesADamagedFile) {
  open();
  const std::string good = bytes_of(file);
  const std::string scribbled = good.substr(0, 100) + std::string(good.size() - 100, 'x');
  for (const std::string& bad : {std::string(), good.substr(0, good.size() - 1), std::string("\n"),
                                 std::string("some notes\n"), good.substr(0, 50),
                                 good.substr(0, good.size() / 2), scribbled}) {
    scratch.write("sluice.db", bad);
    expect_refused_untouched("damaged");
  }
}

TEST_F(StoreTest, RefusesADatabaseWithNoTables) {
  must(connect()->script("CREATE TABLE t (x); DROP TABLE t"));
  expect_refused_untouched("damaged: the file has no tables");
}

TEST_F(StoreTest, KeepsTheLogOfAFileThatIsEmptyOrGone) {
  const std::string log = scratch.write("sluice.db-wal", "the latest commits");
  for (const char* cause : {"damaged: the file is missing", "damaged: the file is empty"}) {
    for (const std::string& message :
         {refusal(Store::open(folder)), refusal(Store::open_existing(folder)),
          refusal(peek_for_users(folder)), refusal(back_up(folder, scratch.path("copy")))}) {
      EXPECT_TRUE(message.contains(cause)) << message;
    }
    EXPECT_EQ(bytes_of(log), "the latest commits");
    scratch.write("sluice.db", "");
  }
}

TEST_F(StoreTest, AnInterruptedFirstOpeningLeavesNoStore) {
  const auto open_until_killed = [&] {
    const rlimit one_page{4096, 4096};
    const rlimit no_core{};
    ::setrlimit(RLIMIT_FSIZE, &one_page);
    ::setrlimit(RLIMIT_CORE, &no_core);
    open();
  };
  EXPECT_EXIT(open_until_killed(), testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_FALSE(fs::exists(file));
  EXPECT_EQ(must(open()->record({})), 1);
}

TEST_F(StoreTest, ABackupHasWhatIsOnlyInTheLogAndRemembersRemovedUsers) {
  const auto store = open();
  access::AuditEntry entry;
  EXPECT_FALSE(must(ever_had_users(*store)));
  must(add_user(*store, "ops", {}, entry));
  must(remove_user(*store, "ops", {}, entry));

  fs::create_directory(scratch.path("restored"));
  const std::string copy = scratch.path("restored/sluice.db");
  must(back_up(folder, copy));
  EXPECT_EQ(std::ranges::distance(fs::directory_iterator(scratch.path("restored"))), 1);
  EXPECT_EQ(fs::status(copy).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  const auto restored = must(Store::open_existing(scratch.path("restored")));
  EXPECT_EQ(must(last_entry_id(*restored)), 2);
  EXPECT_TRUE(must(ever_had_users(*restored)));
}

TEST_F(StoreTest, ABackupReplacesNothing) {
  open();
  const std::string taken = scratch.write("taken", "kept");
  fs::create_symlink(scratch.path("nowhere"), scratch.path("link"));
  for (const std::string& target : {taken, file, folder, scratch.path("link")})
    EXPECT_TRUE(refusal(back_up(folder, target)).contains("exists already")) << target;
  EXPECT_EQ(bytes_of(taken), "kept");
  EXPECT_TRUE(refusal(back_up(folder, scratch.path("no/such"))).contains("No such file"));
  EXPECT_EQ(std::ranges::distance(fs::directory_iterator(folder)), 3);
}

TEST_F(StoreTest, ADamagedStoreIsNotBackedUp) {
  open();
  must(connect()->script("INSERT INTO user_roles VALUES (7, 'of nobody')"));
  EXPECT_TRUE(refusal(back_up(folder, scratch.path("copy"))).contains("damaged"));
  EXPECT_EQ(std::ranges::distance(fs::directory_iterator(folder)), 1);
}

TEST_F(StoreTest, NamesWhatIsWrongWithTheFolder) {
  const std::string plain = scratch.write("plain", "");
  EXPECT_EQ(refusal(Store::open(plain)),
            "cannot open the data folder " + plain + ": Not a directory");
  EXPECT_TRUE(refusal(Store::open(plain + "/x")).starts_with("cannot make the data folder"));
  EXPECT_TRUE(refusal(Store::open("")).contains("data folder"));
}

TEST_F(StoreTest, RefusesAFolderThatCannotBeWritten) {
  fs::permissions(folder, fs::perms{0555});
  const auto open_unprivileged = [&] {
    constexpr uid_t nobody = 65534;
    if (::getuid() == 0 && ::setuid(nobody) != 0) ::_exit(1);
    std::fputs(refusal(Store::open(folder)).c_str(), stderr);
    ::_exit(0);
  };
  EXPECT_EXIT(open_unprivileged(), testing::ExitedWithCode(0),
              "cannot write to the data folder .*: Permission denied");
  EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(StoreTest, DoesNotWriteToADeletedFile) {
  const auto store = open();
  fs::remove(file);
  EXPECT_TRUE(refusal(store->record({.action = "read"})).contains("moved or deleted"));
}

TEST_F(StoreTest, Format1OpensWhole) {
  must(connect()->script(bytes_of(SLUICE_SOURCE_DIR "/tests/server/store/format_1.sql")));
  const auto store = open();

  const auto users = must(list_users(*store));
  ASSERT_EQ(users.size(), 2U);
  EXPECT_EQ(users[0].roles, (std::vector<std::string>{"payments", "support"}));
  EXPECT_TRUE(must(password_fits(users[0].password, "correct horse battery")));
  EXPECT_FALSE(users[1].password);
  constexpr Timestamp then = 1'760'000'010'000;
  EXPECT_EQ(must(find_token(*store, "sluice_fixture-token", then)).value().user.name, "robot");
  EXPECT_EQ(must(list_tokens(*store, "robot")).at(0).label, "nightly");
  EXPECT_EQ(must(find_session(*store, "fixture-session", then)).value().user.name, "reader");

  const SavedSearch search = must(list_searches(*store, "reader")).at(0);
  EXPECT_EQ(search.name, "Late orders");
  EXPECT_EQ(search.search, R"({"topics":["orders"],"conditions":["$.retries > 3"]})");
  EXPECT_EQ(search.view, R"({"columns":["key"]})");

  const auto entries = must(read_trail(*store, {})).entries;
  ASSERT_EQ(entries.size(), 3U);
  EXPECT_EQ(entries[1].json,
            R"({"id":2,"time":"2025-10-09T08:53:26.000Z","user":"reader","via":"session",)"
            R"("address":"127.0.0.1","action":"read","outcome":"done","cluster":"main",)"
            R"("topics":["orders"],"began":1,"details":{"matched":7}})");
  EXPECT_EQ(entries[2].json,
            R"({"id":3,"time":"2025-10-09T08:53:27.000Z","user":null,"via":null,"address":"::1",)"
            R"("action":"sign-in","outcome":"refused","reason":"unauthenticated","topics":[],)"
            R"("details":{}})");
  EXPECT_EQ(must(copied_up_to(*store, "main", "sluice-audit")), 2);

  EXPECT_EQ(must(store->record({.action = "read"})), 4);
  EXPECT_EQ(must(save_search(*store, "reader", {.name = "new"}, {})).id, 6);

  // This fails when a step that has been released is edited.
  must(Store::open(scratch.path("new")));
  const auto fresh = must(SqlConnection::open(scratch.path("new/sluice.db"), lock_patience));
  constexpr std::string_view schema = "SELECT sql FROM sqlite_schema ORDER BY name";
  EXPECT_EQ(texts(*connect(), schema), texts(*fresh, schema));
}

TEST_F(StoreTest, ASearchOfFormat1KeepsItsMeaning) {
  must(connect()->script(bytes_of(SLUICE_SOURCE_DIR "/tests/server/store/format_1.sql")));
  must(connect()->run(
      "UPDATE searches SET search = ?",
      {R"({"offset":9007199254740993,"conditions":["$.t = salt and \"é\"","key exists","$.a = 'b' or 'c'"],"limit":5})"}));
  EXPECT_EQ(
      must(list_searches(*open(), "reader")).at(0).search,
      R"({"offset":9007199254740993,"conditions":["$.t = \"salt and \"\"é\"\"\"","key exists",)"
      R"("$.a = \"b' or 'c\""],"limit":5})");
}

TEST_F(StoreTest, MigrationsRunOnceAndInOrder) {
  const auto connection = connect();
  std::vector<std::string> steps{"CREATE TABLE t (x); INSERT INTO t VALUES ('a')"};
  must(migrate(*connection, steps));
  steps.insert(steps.end(), {"UPDATE t SET x = x || 'b'", "UPDATE t SET x = x || 'c'"});
  must(migrate(*connection, steps));
  must(migrate(*connection, steps));
  EXPECT_EQ(texts(*connection, "SELECT x FROM t").at(0), "abc");
  EXPECT_EQ(must(connection->number("PRAGMA user_version")), 3);
}

TEST_F(StoreTest, AFailingMigrationChangesNothing) {
  const auto connection = connect();
  const std::string first =
      "CREATE TABLE t (x PRIMARY KEY); CREATE TABLE u (x REFERENCES t);"
      "INSERT INTO t VALUES (1); INSERT INTO u VALUES (1)";
  must(connection->script("PRAGMA foreign_keys = OFF"));
  must(migrate(*connection, std::vector{first}));
  const std::string before = bytes_of(file);
  for (const std::string bad : {"DROP TABLE u; CREATE TABLE v (x); nonsense", "DELETE FROM t"}) {
    const std::string message = refusal(migrate(*connection, std::vector{first, bad}));
    EXPECT_TRUE(message.starts_with("cannot migrate to format 2: ")) << message;
    EXPECT_FALSE(connection->in_transaction());
    EXPECT_TRUE(bytes_of(file) == before);
  }
}

TEST_F(StoreTest, ADamagedFileIsNotMigrated) {
  std::vector<std::string> steps{"CREATE TABLE t (x); INSERT INTO t VALUES (1)"};
  must(migrate(*connect(), steps));
  std::string bytes = bytes_of(file);
  bytes.replace(bytes.size() / 2, 8, "scribble");
  scratch.write("sluice.db", bytes);
  steps.emplace_back("CREATE TABLE u (x)");
  EXPECT_TRUE(refusal(migrate(*connect(), steps)).contains("damaged"));
  EXPECT_TRUE(bytes_of(file) == bytes);
}

TEST_F(StoreTest, ValuesComeBackAsTheyWent) {
  const std::string odd("a\0'\xff", 4);
  const auto check = [&](const Row& row) {
    EXPECT_EQ(row.integer(0), INT64_MIN);
    EXPECT_EQ(row.text(1), odd);
    EXPECT_EQ(row.text(2), odd);
    EXPECT_EQ(row.maybe_text(3), "");
    EXPECT_EQ(row.maybe_text(4), std::nullopt);
    return true;
  };
  const auto connection = connect();
  EXPECT_TRUE(must(connection->first(
      "SELECT ?, ?, ?, ?, ?", {INT64_MIN, odd, Blob{odd}, std::string_view(), std::optional<int>()},
      check)));
  EXPECT_FALSE(connection->run("SELECT ?, ?", {1}));
}

TEST_F(StoreTest, AChangeAndItsEntryAreKeptTogetherOrNotAtAll) {
  const auto store = open();
  const auto other = connect();
  must(save_search(*store, "a", {.name = "kept"}, {.action = "search.save"}));
  for (const char* how : {"ABORT, 'no'", "ROLLBACK, 'no'", "FAIL, 'no'", "IGNORE"}) {
    must(other->script(
        formatted("CREATE TRIGGER no BEFORE INSERT ON audit BEGIN SELECT RAISE({}); END", how)));
    EXPECT_EQ(save_search(*store, "a", {.name = "lost"}, {}).error().fault, Fault::Io) << how;
    must(other->script("DROP TRIGGER no"));
  }
  EXPECT_EQ(save_search(*store, "a", {.name = "kept"}, {}).error().fault, Fault::Invalid);
  EXPECT_EQ(must(list_searches(*store, "a")).size(), 1U);
  EXPECT_EQ(must(store->record({})), 2);
}

TEST_F(StoreTest, OpeningAndReadingDoNotWaitForAWriter) {
  must(open()->record({}));
  const auto other = connect();
  must(other->script("BEGIN IMMEDIATE; DELETE FROM audit"));
  const auto store = open();
  EXPECT_EQ(must(last_entry_id(*store)), 1);
  EXPECT_FALSE(
      store->database().read([](SqlConnection& db) { return db.run("DELETE FROM audit"); }));

  // A write does wait, and the deleted entry's id is not given out again.
  auto waiting = std::async(std::launch::async, [&] { return store->record({}); });
  EXPECT_EQ(waiting.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  must(other->script("COMMIT"));
  EXPECT_EQ(must(waiting.get()), 2);
}

TEST_F(StoreTest, AFailureSparesThoseWhoShareItsCommit) {
  const auto store = open();
  const auto other = connect();
  constexpr int threads = 50;
  constexpr int rounds = 12;
  const auto work = [&](int thread) {
    for (int round = 0; round < rounds; ++round) {
      const int fate = (thread + round) % 3;
      const auto id =
          store->database().write([&](SqlConnection& connection) -> Result<std::int64_t> {
            const auto added = add_entry(connection, {.action = fate == 0 ? "kept" : "lost"});
            if (fate == 1) return fail(Fault::Denied, "no");
            if (fate == 2) throw std::runtime_error("thrown");
            return added;
          });
      ASSERT_EQ(id.has_value(), fate == 0);
      EXPECT_GE(must(last_entry_id(*store)), id.value_or(0));
    }
  };
  {
    std::vector<std::jthread> running(threads);
    for (int number = 0; auto& thread : running) thread = std::jthread(work, number++);
  }
  EXPECT_EQ(texts(*other, "SELECT action || count(*) || '/' || max(id) FROM audit GROUP BY action"),
            std::vector<std::string>{"kept200/200"});
}

}  // namespace
}  // namespace sluice::store

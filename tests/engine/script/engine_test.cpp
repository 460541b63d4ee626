#include "engine/script/engine.h"

#include <gmock/gmock.h>

#include <chrono>
#include <cstdio>

#include "base/core/strings.h"
#include "support/expect.h"

namespace sluice::script {
namespace {

using test::must;
using test::refusal;

void abandon(const Error& error) {
  std::fputs(error.message.c_str(), stderr);
  std::_Exit(3);
}

ScriptRecord holding(std::string_view value) { return {.value = {.text = value}}; }

TEST(Engine, StartsEveryRunAfresh) {
  Engine engine = must(Engine::compile(R"(
      const shared = [globalThis, Object.prototype, Math, arguments.callee,
          Object.getPrototypeOf([].values()), Object.getPrototypeOf(function*() {})];
      const clean = shared.every(each => !("seen" in each) && Object.isExtensible(each));
      shared.forEach(each => Object.defineProperty(each, "seen", {value: new Array(value.n).fill(1)}));
      shared.forEach(Object.freeze);
      return clean && Math.seen.length === value.n)",
                                       abandon));
  for (const char* value : {R"({"n":1})", R"({"n":100000})", R"({"n":2})"}) {
    EXPECT_TRUE(must(engine.run(holding(value))));
  }
}

TEST(Engine, ARememberedVerdictIsThatOfARun) {
  const std::vector<std::string> parts{"1",
                                       R"("1")",
                                       "true",
                                       R"("true")",
                                       "null",
                                       R"("null")",
                                       R"("")",
                                       "[]",
                                       "[1]",
                                       "[2]",
                                       R"("[1]")",
                                       "{}",
                                       R"({"length":1})",
                                       R"({"length":"1"})",
                                       R"("\ud800")",
                                       "[" + join(std::vector<std::string>(257, "0"), ",") + "]"};
  for (const std::string body :
       {"return value.a === 1 || value.b === true", "return value.a?.length === 1 && !value.b",
        "return typeof value.a == typeof key", "return value.b === null || key?.length > 2",
        "return JSON.stringify(value.a) < JSON.stringify(value.b)"}) {
    const auto verdicts = [&](const std::string& script) {
      Engine engine = must(Engine::compile(script, abandon));
      std::vector<bool> all;
      for (const std::string& a : parts) {
        for (const std::string& b : parts) {
          const std::string value = formatted(R"({{"a":{},"b":{}}})", a, b);
          all.push_back(must(engine.run({.key = {.text = b}, .value = {.text = value}})));
          all.push_back(must(engine.run({.key = {.text = a}, .value = {.text = value}})));
        }
      }
      return all;
    };
    // A script that names its offset is run every time.
    EXPECT_EQ(verdicts(body), verdicts("offset;" + body)) << body;
  }
}

TEST(Engine, RemembersNothingThatDependsOnMoreThanTheValue) {
  for (const char* body :
       {"return Math['ran' + 'dom']() < 0.5", "return offset % 2", "return partition % 2",
        "return timestamp % 2", "return keySize % 2", "return valueSize % 2",
        "return keyText == 'a'", "return arguments[3] % 2"}) {
    Engine engine = must(Engine::compile(body, abandon));
    std::set<bool> seen;
    for (int n = 0; n < 64; ++n) {
      seen.insert(must(engine.run({.offset = n,
                                   .timestamp = n,
                                   .partition = n,
                                   .key = {.text = n % 2 == 0 ? "a" : "b", .size = n},
                                   .value = {.text = "{}", .size = n}})));
    }
    EXPECT_EQ(seen.size(), 2) << body;
  }
}

TEST(Engine, RemembersNothingThatDependsOnTheClock) {
  for (const std::string clock :
       {"Date", "globalThis['Da' + 'te']", "Function('return Da' + 'te')()",
        "Reflect.get(this, 'etaD'.split('').reverse().join(''))"}) {
    Engine engine = must(Engine::compile("return " + clock + ".now() % 2", abandon));
    const bool first = must(engine.run(holding("{}")));
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    while (must(engine.run(holding("{}"))) == first)
      ASSERT_LT(std::chrono::steady_clock::now(), deadline) << clock;
  }
}

TEST(Engine, AScriptMayReplaceTheClockForOneRun) {
  Engine engine = must(Engine::compile(
      "const real = new Date(0) instanceof Date; Date = offset; return real && Date === offset",
      abandon));
  for (const int offset : {1, 2}) EXPECT_TRUE(must(engine.run({.offset = offset})));
}

TEST(Engine, GoesOnAfterAThrow) {
  Engine engine = must(Engine::compile("\nreturn value.a.b", abandon));
  EXPECT_THAT(refusal(engine.run(holding("{}"))),
              testing::StartsWith("the script threw at line 2: TypeError"));
  EXPECT_TRUE(must(engine.run(holding(R"({"a":{"b":1}})"))));
}

TEST(Engine, RefusesWithoutRepeatingTheScript) {
  for (const char* body :
       {"return 1 + case", "return zq551 zq551", "return 'zq551", "let zq551; let zq551",
        "return this.#zq551", "} + function () { return 'zq551'", "zq551"}) {
    const std::string message = refusal(Engine::compile(body, abandon));
    EXPECT_FALSE(message.contains("zq551") || message.contains("case")) << message;
  }
}

TEST(Engine, CountsOnlyTheMemoryThatIsInUse) {
  Engine engine = must(Engine::compile(R"(
      for (let i = 0; i < 300; i++) { const cycle = {big: new Uint8Array(1e6)}; cycle.self = cycle }
      return new Uint8Array(value.size).length)",
                                       abandon));
  EXPECT_TRUE(must(engine.run(holding(R"({"size":60000000})"))));
  EXPECT_EXIT(std::ignore = engine.run(holding(R"({"size":68000000})")), testing::ExitedWithCode(3),
              "64 MB");
}

}  // namespace
}  // namespace sluice::script

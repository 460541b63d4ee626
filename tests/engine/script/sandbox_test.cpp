#include "engine/script/sandbox.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <functional>

#include "support/scratch.h"

namespace sluice::script {
namespace {

/// The exit status of a child that gives the result of `work`.
int in_a_child(const std::function<int()>& work) {
  const pid_t child = ::fork();
  if (child == 0) ::syscall(SYS_exit_group, work());
  int status = 0;
  ::waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/// The `errno` of a system call, or 0 when it succeeds.
int outcome_of(const std::function<long()>& call, bool confined) {
  return in_a_child([&] {
    if (confined && !enter_sandbox()) return 255;
    return call() < 0 ? errno : 0;
  });
}

TEST(Sandbox, DeniesWhatAPlainProcessMayDo) {
  const test::Scratch folder;
  const std::string file = folder.write("file", "text");
  const std::pair<const char*, std::function<long()>> calls[] = {
      {"open a file", [&] { return ::open(file.c_str(), O_RDONLY); }},
      {"make a file", [&] { return ::open(folder.path("new").c_str(), O_CREAT | O_WRONLY, 0600); }},
      {"make a socket", [] { return ::socket(AF_INET, SOCK_STREAM, 0); }},
      {"make a local socket", [] { return ::socket(AF_UNIX, SOCK_DGRAM, 0); }},
      {"run a program", [] { return ::execl("/bin/true", "true", nullptr); }},
      {"signal a process", [test = ::getpid()] { return ::kill(test, 0); }},
      {"write elsewhere", [] { return ::write(2, "", 0); }},
      {"make code",
       [] { return ::syscall(SYS_mmap, 0, 4096, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }},
  };
  for (const auto& [what, call] : calls) {
    EXPECT_EQ(outcome_of(call, /*confined=*/false), 0) << what;
    EXPECT_EQ(outcome_of(call, /*confined=*/true), EPERM) << what;
  }
}

TEST(Sandbox, IsRefusedWhereSeccompIsNot) {
  const auto without_seccomp = [] {
    auto* const filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(seccomp), 0);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(prctl), 1,
                     scmp_arg_cmp{.arg = 0, .op = SCMP_CMP_EQ, .datum_a = PR_SET_SECCOMP});
    // Limits become no-ops, as AddressSanitizer cannot allocate the message under one on data.
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), SCMP_SYS(prlimit64), 0);
    seccomp_load(filter);
    const Result<> entered = enter_sandbox();
    return !entered && entered.error().message.contains("seccomp") ? 7 : 0;
  };
  EXPECT_EQ(in_a_child(without_seccomp), 7);
}

}  // namespace
}  // namespace sluice::script

#include "engine/script/sandbox.h"

#include <fcntl.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "base/core/bytes.h"
#include "base/core/owned.h"
#include "base/core/strings.h"
#include "engine/script/limits.h"

namespace sluice::script {
namespace {

#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
/// A sanitizer's terabytes of shadow memory would count.
constexpr rlim_t largest_data = RLIM_INFINITY;
#else
/// The engine holds scripts to far less. This leaves room to parse the largest record.
constexpr rlim_t largest_data = 2048 * mib;
#endif

std::unexpected<Error> refuse(std::string_view step, int cause) {
  return fail(Fault::Unavailable, "scripts cannot run here, as the sandbox cannot {}: {}", step,
              ascii_lower(std::strerror(cause)));
}

Result<> close_other_descriptors() {
  std::vector<int> numbers;
  std::error_code failure;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", failure)) {
    numbers.push_back(parse_integer<int>(entry.path().filename().native()).value_or(0));
  }
  if (failure) return refuse("list its descriptors", failure.value());
  for (const int number : numbers) {
    if (number != 0) ::close(number);
  }
  return {};
}

Result<> limit_resources() {
  const std::pair<int, rlim_t> limits[] = {{RLIMIT_DATA, largest_data}, {RLIMIT_CORE, 0},
                                           {RLIMIT_FSIZE, 0},           {RLIMIT_NOFILE, 1},
                                           {RLIMIT_NPROC, 0},           {RLIMIT_MEMLOCK, 0}};
  for (const auto& [resource, most] : limits) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, most);
    if (::setrlimit(resource, &limit) != 0) return refuse("limit its resources", errno);
  }
  // The engine takes up to half of this, whatever the parent had.
  rlimit stack{};
  ::getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = stack.rlim_max = std::min<rlim_t>(stack.rlim_max, 2 * max_stack);
  if (::setrlimit(RLIMIT_STACK, &stack) != 0) return refuse("limit its stack", errno);
  return {};
}

Result<> filter_system_calls() {
  const Owned<void, seccomp_release> filter(seccomp_init(SCMP_ACT_ERRNO(EPERM)));
  int status = filter ? 0 : -ENOMEM;
  const auto allow = [&](int call, std::initializer_list<scmp_arg_cmp> conditions = {}) {
    if (status != 0) return;
    status = seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, call, conditions.size(),
                                    conditions.begin());
  };
  for (const int call : {SCMP_SYS(brk), SCMP_SYS(munmap), SCMP_SYS(mremap), SCMP_SYS(setitimer),
                         SCMP_SYS(rt_sigaction), SCMP_SYS(rt_sigprocmask), SCMP_SYS(rt_sigreturn),
                         SCMP_SYS(restart_syscall), SCMP_SYS(clock_gettime), SCMP_SYS(gettimeofday),
                         SCMP_SYS(exit), SCMP_SYS(exit_group)}) {
    allow(call);
  }
  const scmp_arg_cmp on_channel{.arg = 0, .op = SCMP_CMP_EQ, .datum_a = 0};
  allow(SCMP_SYS(read), {on_channel});
  allow(SCMP_SYS(write), {on_channel});
  const scmp_arg_cmp no_code{
      .arg = 2, .op = SCMP_CMP_MASKED_EQ, .datum_a = PROT_EXEC, .datum_b = 0};
  allow(SCMP_SYS(mmap), {no_code});
  allow(SCMP_SYS(mprotect), {no_code});
  allow(SCMP_SYS(madvise), {{.arg = 2, .op = SCMP_CMP_EQ, .datum_a = MADV_DONTNEED}});

  if (status == 0) status = seccomp_attr_set(filter.get(), SCMP_FLTATR_API_SYSRAWRC, 1);
  // This also gives up new privileges.
  if (status == 0) status = seccomp_load(filter.get());
  if (status != 0) return refuse("filter its system calls with seccomp", -status);
  return {};
}

}  // namespace

Result<> enter_sandbox() {
  // A parent that is gone already has closed the channel, so nothing more comes to be run.
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0) return refuse("follow its parent", errno);
  // When the machine runs out of memory, this process should be the first to go.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  SLUICE_TRY(close_other_descriptors());
  SLUICE_TRY(limit_resources());
  return filter_system_calls();
}

}  // namespace sluice::script

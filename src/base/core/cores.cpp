#include "base/core/cores.h"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <thread>

namespace sluice {

unsigned usable_cores() {
  unsigned cores = std::thread::hardware_concurrency();
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);

  // "QUOTA PERIOD", or "max PERIOD" when there is no quota.
  std::ifstream limits("/sys/fs/cgroup/cpu.max");
  unsigned quota = 0;
  unsigned period = 0;
  if (limits >> quota >> period && period > 0)
    cores = std::min(cores, (quota + period - 1) / period);
  return std::max(cores, 1U);
}

}  // namespace sluice

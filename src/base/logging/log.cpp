#include "base/logging/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/text/printable.h"

namespace sluice::logging {
namespace {

void write(spdlog::level::level_enum level, std::string_view message) {
  static spdlog::logger logger = [] {
    spdlog::logger made("sluice", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  std::string line;
  text::append_printable(line, message);
  logger.log(level, spdlog::string_view_t(line));
}

}  // namespace

void info(std::string_view message) { write(spdlog::level::info, message); }
void warn(std::string_view message) { write(spdlog::level::warn, message); }
void error(std::string_view message) { write(spdlog::level::err, message); }

}  // namespace sluice::logging

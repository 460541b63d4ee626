#pragma once

#include <span>
#include <string>
#include <vector>

#include "server/store/connection.h"
#include "sluice/result.h"

namespace sluice::store {

/// The SQL that makes each format from the one before, starting with format 1. A step that has been
/// released never changes.
std::vector<std::string> migrations();

/// 0 for a database with nothing in it. It refuses another program's, and a format after `latest`.
Result<std::size_t> format_of(SqlConnection& connection, std::size_t latest);

/// Runs the steps that the file has not had, each in a transaction of its own, and takes no write
/// lock when there are none. It refuses, before any change, a file that is damaged, another
/// program's, or of a later format. Foreign keys have to be off, so that a step can rebuild a
/// table.
Result<> migrate(SqlConnection& connection, std::span<const std::string> steps);

}  // namespace sluice::store

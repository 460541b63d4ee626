#pragma once

#include <string>

namespace sluice {

/// `key`, unless it may be no key at all: a value that lost its colon, or a stray piece of a
/// password, is read as a key too.
std::string shown_key(const std::string& key);

}  // namespace sluice

#pragma once

#include <string>

namespace sluice {

/// How a message names a configuration key: `key` itself if it looks like one, or else "this key".
/// A value that lost its colon, or a stray piece of a password, is read as a key too.
std::string shown_key(const std::string& key);

}  // namespace sluice

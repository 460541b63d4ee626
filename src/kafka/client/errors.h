#pragma once

// Errors that name a topic or a consumer group, in the message and in a field.

#include <string>

#include "sluice/result.h"

namespace sluice::client {

/// `error` as "topic NAME: message".
inline Error within_topic(const Error& error, const std::string& topic) {
  return error.within("topic " + topic);
}

/// `error` as "group NAME: message".
inline Error within_group(const Error& error, const std::string& group) {
  return error.within("group " + group).with(ErrorField::Group, group);
}

/// `Fault::NotFound`, as "topic NAME `what`".
inline Error missing_topic(const std::string& topic, const std::string& what = "does not exist") {
  return Error{Fault::NotFound, "topic " + topic + " " + what};
}

}  // namespace sluice::client

// Answers each line, which is a request's body, with the hex of its error response's body.
//
//   KEY VERSION CODE :HEX [MESSAGE]

#include <iostream>
#include <stdexcept>

#include "base/core/strings.h"
#include "hex.h"
#include "proxy/chain/error_response.h"

namespace {

using namespace sluice;
using namespace sluice::wire;

Result<std::string> answer(const Api& api, Version version, ErrorCode code, Bytes body,
                           std::string_view message) {
  const auto request = api.request->make();
  SLUICE_TRY(decode_message(*api.request, body, version, request.get()));
  const auto response = proxy::error_response(api, request.get(), version, code, message);
  std::string bytes;
  SLUICE_TRY(encode_message(*api.response, response.get(), version, bytes));
  return bytes;
}

}  // namespace

int main() try {
  std::int16_t key = 0;
  Version version = 0;
  std::int16_t code = 0;
  std::string body;
  std::string message;
  while (std::cin >> key >> version >> code >> body && std::getline(std::cin, message)) {
    const auto bytes = answer(*find_api(ApiKey{key}), version, ErrorCode{code},
                              from_hex(body.substr(1)), trim(message));
    if (!bytes) throw std::runtime_error(bytes.error().message);
    std::cout << to_hex(*bytes) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// Runs the serde that its argument names. Each line of input is `read KEY VALUE` or `write TEXT`,
// with all bytes in Base64, and gets one line of JSON.

#include <iostream>
#include <string>

#include "base/core/base64.h"
#include "base/core/strings.h"
#include "base/json/write.h"
#include "formats/serde/built_in.h"

namespace {

using namespace sluice;

void append_decoded(std::string& out, const serde::Decoded& decoded) {
  out += R"({"note":)";
  json::append_string(out, decoded.note);
  if (decoded.text) json::append_string(out += R"(,"text":)", *decoded.text);
  out += '}';
}

Result<std::string> answer(const serde::Serde& serde, std::string_view line,
                           serde::Scratch& scratch) {
  const auto words = split(line, ' ');
  const std::string first = base64_decode(words.at(1)).value();
  if (words[0] == "write") {
    schema::Warnings warnings;
    return '"' + base64_encode(SLUICE_TRY(serde.encode(first, warnings))) + '"';
  }
  const std::string second = base64_decode(words.at(2)).value();
  const wire::RawRecord record{.key = first, .value = second};
  std::string out = "[";
  append_decoded(out, SLUICE_TRY(serde.decode({first, serde::Side::Key, &record}, scratch)));
  out += ',';
  append_decoded(out, SLUICE_TRY(serde.decode({second, serde::Side::Value, &record}, scratch)));
  return out + ']';
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const serde::SerdePtr serde = argc == 2 ? serde::find(argv[1]) : nullptr;
  if (!serde) return 2;
  serde::Scratch scratch;
  for (std::string line; std::getline(std::cin, line);) {
    const Result<std::string> reply = answer(*serde, line, scratch);
    if (!reply) {
      std::cerr << reply.error().message << '\n';
      return 1;
    }
    std::cout << *reply << '\n';
  }
}

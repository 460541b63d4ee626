#include <algorithm>

#include "base/core/strings.h"
#include "kafka/client/properties.h"

namespace sluice::client {
namespace {

/// Splits the text as Java's `StreamTokenizer` does for Kafka, but takes more in a bare word.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) {}

  bool at_end() {
    skip_blanks();
    return rest_.empty();
  }

  bool take(char mark) {
    if (at_end() || rest_.front() != mark) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// Takes the next word, which is empty if there is none.
  std::string word() {
    skip_blanks();
    const std::size_t end =
        std::min({rest_.find_first_of(" \t\n\r\f=;\"'"), rest_.find("/*"), rest_.size()});
    return std::string(std::exchange(rest_, rest_.substr(end)).substr(0, end));
  }

  Result<std::string> value() {
    for (const char quote : {'"', '\''}) {
      if (take(quote)) return quoted(quote);
    }
    std::string bare = word();
    if (bare.empty()) return fail(Fault::Invalid, "an option has no value");
    return bare;
  }

 private:
  void skip_blanks() {
    while (true) {
      rest_ = trim(rest_);
      if (!rest_.starts_with("//") && !rest_.starts_with("/*")) return;
      const std::string_view closer = rest_[1] == '/' ? "\n" : "*/";
      const std::size_t end = rest_.find(closer, 2);
      rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + closer.size());
    }
  }

  Result<std::string> quoted(char quote) {
    constexpr std::string_view letters = "abfnrtv";
    constexpr std::string_view controls = "\a\b\f\n\r\t\v";
    std::string out;
    while (!rest_.empty()) {
      char c = pop();
      if (c == quote) return out;
      if (c == '\\' && !rest_.empty()) {
        c = pop();
        if (letters.contains(c)) {
          c = controls[letters.find(c)];
        } else if (is_octal(c)) {
          c = octal(c);
        }
      }
      out += c;
    }
    return fail(Fault::Invalid, "a quoted value has no closing quote");
  }

  static bool is_octal(char c) { return c >= '0' && c <= '7'; }

  char octal(char first) {
    int code = first - '0';
    for (int left = code < 4 ? 2 : 1; left > 0 && !rest_.empty() && is_octal(rest_[0]); --left) {
      code = (code * 8) + (pop() - '0');
    }
    return static_cast<char>(code);
  }

  char pop() { return std::exchange(rest_, rest_.substr(1)).front(); }

  std::string_view rest_;
};

}  // namespace

Result<JaasModule> parse_jaas(std::string_view text) {
  Tokens tokens(text);
  const std::string module = tokens.word();
  const std::string flag = ascii_lower(tokens.word());
  if (module.empty() ||
      (flag != "required" && flag != "requisite" && flag != "sufficient" && flag != "optional")) {
    return fail(Fault::Invalid, "it must start with a login module's class, then \"required\"");
  }
  JaasModule parsed{.name = module.substr(module.rfind('.') + 1)};
  while (!tokens.take(';')) {
    if (tokens.at_end()) {
      return fail(Fault::Invalid,
                  "it must end with a semicolon; a line that goes on must end with a backslash");
    }
    const std::string name = tokens.word();
    if (name.empty() || !tokens.take('=')) {
      return fail(Fault::Invalid, "an option is written name=\"value\"");
    }
    parsed.options[name] = SLUICE_TRY(tokens.value());
  }
  if (!tokens.at_end()) return fail(Fault::Invalid, "it must hold one login module only");
  return parsed;
}

}  // namespace sluice::client

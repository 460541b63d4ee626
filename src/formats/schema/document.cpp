#include "formats/schema/document.h"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <string>

#include "base/core/ascii.h"
#include "base/json/grammar.h"
#include "base/json/write.h"
#include "base/text/utf8.h"

namespace sluice::schema {
namespace {

constexpr std::string_view ends_early = "the text ends early";

bool starts_word(char c) { return is_letter(c) || c == '_' || c == '$'; }

/// Reads a text that the parser refused up to its first mistake. Each step gives the mistake that
/// it found, or an empty text, and stops at it.
class Proofreader {
 public:
  explicit Proofreader(std::string_view text) : rest_(text) {}

  std::string_view first_mistake() {
    while (true) {
      skip_blanks();
      if (const auto mistake = value(); !mistake.empty()) return mistake;
      if (const auto mistake = up_to_next_value(); !mistake.empty()) return mistake;
    }
  }

  [[nodiscard]] std::size_t unread() const { return rest_.size(); }

 private:
  void skip_blanks() {
    while (!rest_.empty() && json::is_blank(rest_.front())) rest_.remove_prefix(1);
  }

  /// Reads a scalar, or the bracket that opens a container.
  std::string_view value() {
    just_opened_ = rest_.starts_with('{') || rest_.starts_with('[');
    if (just_opened_) {
      closers_ += rest_.front() == '{' ? '}' : ']';
      rest_.remove_prefix(1);
      return {};
    }
    if (rest_.empty()) return ends_early;
    if (rest_.front() == '"') return string();
    if (is_digit(rest_.front()) || std::string_view("+-.").contains(rest_.front())) {
      return number();
    }
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, starts_word));
    if (word == "true" || word == "false" || word == "null") {
      rest_.remove_prefix(word.size());
      return {};
    }
    if (word == "True" || word == "False" || word == "None" || word == "NULL") {
      return "write true, false and null in lower case, and other text in double quotes";
    }
    return stray(word.empty() ? "a value is required" : "text needs double quotes");
  }

  std::string_view number() {
    std::string_view after = rest_;
    const bool whole = json::take_number(after);
    if (!whole || (!after.empty() && (is_digit(after.front()) || starts_word(after.front()) ||
                                      after.front() == '.' || after.front() == '-'))) {
      return "a malformed number, or text that needs double quotes";
    }
    rest_ = after;
    return {};
  }

  std::string_view string() {
    rest_.remove_prefix(1);
    while (!json::take(rest_, '"')) {
      if (rest_.empty()) return "the text ends early, inside a string";
      const text::CodePoint next = text::decode_utf8(rest_);
      if (!next.valid) return "bytes that are not UTF-8";
      if (next.value == '\n' || next.value == '\r') {
        return "a line break inside a string: close the quote, or write \\n";
      }
      if (next.value < ' ') return "a control character inside a string needs an escape";
      std::string_view after = rest_.substr(next.size);
      if (next.value == '\\' && !after.empty() && !json::take_escape(after)) {
        return "an unknown escape: write \\\\ for a backslash";
      }
      rest_ = after;
    }
    return {};
  }

  /// Reads closing brackets, a comma and a member's name.
  std::string_view up_to_next_value() {
    skip_blanks();
    while (!closers_.empty() && json::take(rest_, closers_.back())) {
      closers_.pop_back();
      just_opened_ = false;
      skip_blanks();
    }
    if (closers_.empty()) return stray("more text follows the value");
    if (rest_.empty()) return ends_early;
    const bool in_object = closers_.back() == '}';
    if (!just_opened_) {
      const std::string_view at_comma = rest_;
      if (!json::take(rest_, ',')) {
        return stray(in_object ? "a comma or } is required" : "a comma or ] is required");
      }
      skip_blanks();
      if (rest_.starts_with(closers_.back())) {
        rest_ = at_comma;
        return "a trailing comma";
      }
    }
    return in_object ? name() : std::string_view();
  }

  std::string_view name() {
    if (rest_.empty()) return ends_early;
    if (rest_.front() != '"') return stray("a member's name in double quotes is required");
    if (const auto mistake = string(); !mistake.empty()) return mistake;
    skip_blanks();
    if (rest_.empty()) return ends_early;
    return json::take(rest_, ':') ? std::string_view() : stray("a colon is required");
  }

  /// Names the next character if editors or other languages often bring it in, else `otherwise`.
  [[nodiscard]] std::string_view stray(std::string_view otherwise) const {
    if (rest_.empty()) return otherwise;
    if (rest_.starts_with("//") || rest_.starts_with("/*")) return "JSON has no comments";
    const text::CodePoint next = text::decode_utf8(rest_);
    if (!next.valid) return "bytes that are not UTF-8";
    if (next.value == '\'') return "single quotes, where JSON needs double quotes";
    if (next.value >= 0x2018 && next.value <= 0x201F) {
      return "a curly quote, where JSON needs a straight double quote";
    }
    if (next.value == 0xA0 || next.value == 0x200B || next.value == 0xFEFF || next.value < ' ') {
      return "an invisible character that is not JSON's white space";
    }
    return otherwise;
  }

  std::string_view rest_;
  /// The closing bracket of each open container.
  std::string closers_;
  bool just_opened_ = false;
};

bool is_identifier(std::string_view name) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && std::ranges::all_of(name, fits) && std::isdigit(name.front()) == 0;
}

}  // namespace

Result<json::Node> parse_document(std::string_view text, json::Parser& parser) {
  if (const auto root = SLUICE_TRY(parser.parse(text))) return *root;

  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (std::ranges::all_of(text, json::is_blank)) {
    return fail(Error{Fault::Invalid, "the text is empty"}.within("not valid JSON"));
  }
  Proofreader reader(text);
  const std::string_view mistake = reader.first_mistake();
  const std::string_view before = text.substr(0, text.size() - reader.unread());
  const std::string where =
      formatted("not valid JSON at line {}, column {}", std::ranges::count(before, '\n') + 1,
                text::count_code_points(before.substr(before.rfind('\n') + 1)) + 1);
  return fail(Error{Fault::Invalid, std::string(mistake)}.within(where));
}

Error at_path(std::string_view path, const Error& cause) {
  return cause.within(path).with(ErrorField::Path, path);
}

std::string DocumentPath::spelled() const {
  if (parent_ == nullptr) return "$";
  std::string path = parent_->spelled();
  if (index_ != no_index) {
    path += formatted("[{}]", index_);
  } else if (is_identifier(name_)) {
    path.append(".").append(name_);
  } else {
    json::append_string(path += '[', name_);
    path += ']';
  }
  return path;
}

}  // namespace sluice::schema

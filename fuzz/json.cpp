// A byte that picks fields for the mask's splicer, then JSON.

#include "base/json/grammar.h"
#include "base/text/utf8.h"
#include "documents.h"
#include "engine/mask/splicer.h"
#include "formats/schema/document.h"

namespace sluice::fuzz {
namespace {

/// JSON's grammar, read in the plainest way.
class Recognizer {
 public:
  static bool accepts(std::string_view text) {
    if (text.starts_with("\uFEFF")) text.remove_prefix(3);
    Recognizer reader{text};
    return text::is_utf8(text) && reader.value() && reader.skip().empty();
  }

 private:
  explicit Recognizer(std::string_view text) : rest_(text) {}

  std::string_view& skip() {
    while (!rest_.empty() && json::is_blank(rest_.front())) rest_.remove_prefix(1);
    return rest_;
  }

  bool take(char c) { return json::take(skip(), c); }

  bool rest_of_string() {
    while (!rest_.empty()) {
      const unsigned byte = take_byte(rest_);
      if (byte == '"') return true;
      if (byte < ' ' || (byte == '\\' && !json::take_escape(rest_))) return false;
    }
    return false;
  }

  bool rest_of_container(char closer) {
    if (take(closer)) return true;
    do {
      if (closer == '}' && !(take('"') && rest_of_string() && take(':'))) return false;
      if (!value()) return false;
    } while (take(','));
    return take(closer);
  }

  bool value() {
    if (take('"')) return rest_of_string();
    if (take('[')) return rest_of_container(']');
    if (take('{')) return rest_of_container('}');
    for (const std::string_view word : {"true", "false", "null"}) {
      if (!rest_.starts_with(word)) continue;
      rest_.remove_prefix(word.size());
      return true;
    }
    return json::take_number(rest_);
  }

  std::string_view rest_;
};

/// Has `splicer` replace or cut some fields, and gives the canonical text that should result.
std::string splice(json::Node node, mask::Splicer& splicer, std::uint32_t& lot) {
  if (!node.is_container()) return canonical(node);
  const bool is_object = node.kind() == json::Kind::Object;
  std::string out = is_object ? "{" : "[";
  for (const json::Node child : node.children()) {
    lot = (lot * 1664525) + 1013904223;
    const unsigned fate = lot >> 29U;
    if (fate == 0) {
      splicer.put(child, is_object, std::nullopt);
      continue;
    }
    if (out.size() > 1) out += ',';
    if (is_object) (out += canonical(child.name())) += ':';
    if (fate == 1) splicer.put(child, is_object, "* \"");
    out += fate == 1 ? R"("* \"")" : splice(child, splicer, lot);
  }
  return out + (is_object ? '}' : ']');
}

void require_reads_as(Bytes text, const std::string& expected) {
  static json::Parser parser;
  const Exact copy(text);
  const auto root = parse(parser, copy);
  require(root && canonical(*root) == expected, {text, expected});
}

}  // namespace

void run(Bytes input) {
  static json::Parser parser;
  static mask::Splicer splicer;
  std::uint32_t lot = take_byte(input) * 2654435761U;

  std::string out;
  std::string repaired;
  json::append_string(out, input);
  const auto quoted = parse(parser, out);
  require(quoted && quoted->text() == text::as_utf8(input, repaired));

  const bool accepted = schema::parse_document(input, parser).has_value();
  const auto parsed = parser.parse(input);
  require(!parsed ? Recognizer::accepts(input) : parsed->has_value() == Recognizer::accepts(input));
  require(accepted == (parsed && *parsed));
  if (!accepted) return;

  const json::Node root = **parsed;
  const std::string expected = canonical(root);
  out.clear();
  json::append_compact(out, root);
  require_reads_as(out, expected);
  if (!root.is_container()) return;
  out.clear();
  json::append_embedded(out, root);
  require_reads_as(out, expected);

  splicer.begin(root);
  const std::string spliced = splice(root, splicer, lot);
  splicer.finish(out);
  require_reads_as(out, spliced);
}

}  // namespace sluice::fuzz

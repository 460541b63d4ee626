#include "formats/schema/sample.h"

#include <algorithm>
#include <set>

#include "base/json/parser.h"
#include "base/json/write.h"
#include "formats/schema/document.h"
#include "formats/schema/shape.h"

namespace sluice::schema {
namespace {

using Kind = Shape::Kind;

constexpr std::size_t max_depth = 96;
constexpr std::size_t max_steps = 20'000;
constexpr std::size_t max_size = mib;
constexpr std::size_t turns = 4;

/// Writes one document. A type is not entered from inside itself, so recursion ends at the first
/// null, empty list or member that may be left out.
class Sampler {
 public:
  /// `turn` says which branch of each choice, and which example, comes first. Without `full`, it
  /// writes only what is required.
  Sampler(const Shape& shape, bool full, std::size_t turn)
      : shape_(shape), full_(full), turn_(turn) {}

  std::optional<std::string> document() && {
    if (!write(shape_.roots.front(), turn_) || is_spent()) return std::nullopt;
    return std::move(out_);
  }

 private:
  [[nodiscard]] bool is_spent() const { return steps_ > max_steps || out_.size() > max_size; }

  /// On a failure, the text is as it was.
  bool write(Shape::Id id, std::size_t variant) {
    ++steps_;
    const Shape::Node& node = shape_.nodes[id];
    if (is_spent() || open_.size() == max_depth || std::ranges::contains(open_, id)) return false;
    const std::size_t start = out_.size();
    open_.push_back(id);
    const bool written = write_node(node, variant);
    open_.pop_back();
    if (!written) out_.resize(start);
    return written;
  }

  bool write_node(const Shape::Node& node, std::size_t variant) {
    if (node.kind == Kind::Object) return write_object(node, variant);
    if (node.kind == Kind::Array) return write_array(node, variant);
    if (node.kind != Kind::Choice) {
      out_ += node.examples[variant % node.examples.size()];
      return true;
    }
    for (std::size_t i = 0; i < node.inner.size(); ++i) {
      if (write(node.inner[(i + turn_) % node.inner.size()], variant)) return true;
    }
    return false;
  }

  bool write_member(std::string_view name, Shape::Id value, std::size_t variant) {
    const std::size_t start = out_.size();
    if (out_.back() != '{') out_ += ',';
    json::append_string(out_, name);
    out_ += ':';
    if (write(value, variant)) return true;
    out_.resize(start);
    return false;
  }

  bool write_object(const Shape::Node& node, std::size_t variant) {
    out_ += '{';
    std::set<int> groups;
    for (const auto& [name, value, required, group] : node.members) {
      if ((!full_ && !required) || (group && groups.contains(*group))) continue;
      const bool written = write_member(name, value, variant);
      if (!written && required) return false;
      if (written && group) groups.insert(*group);
    }
    if (full_ && node.entry_name) write_member(*node.entry_name, node.entries.front(), variant);
    out_ += '}';
    return true;
  }

  bool write_array(const Shape::Node& node, std::size_t variant) {
    out_ += '[';
    const std::size_t wanted = std::max(node.least, full_ ? node.inner.size() : 0);
    std::size_t count = 0;
    for (; count < wanted && !node.inner.empty(); ++count) {
      // Elements may have to differ.
      if (!write(node.inner[std::min(count, node.inner.size() - 1)], variant + count)) break;
      out_ += ',';
    }
    if (count > 0) out_.pop_back();
    out_ += ']';
    return count >= node.least;
  }

  const Shape& shape_;
  bool full_;
  std::size_t turn_;
  std::string out_;
  std::vector<Shape::Id> open_;
  std::size_t steps_ = 0;
};

bool encodes(const Codec& codec, const std::string& text) {
  json::Parser parser;
  std::string bytes;
  Warnings warnings;
  const auto value = parse_document(text, parser);
  return value && codec.encode(*value, bytes, warnings);
}

}  // namespace

std::optional<std::string> sample_of(const Codec& codec) {
  const Shape shape = codec.shape();
  std::optional<std::string> first;
  for (const bool full : {true, false}) {
    for (std::size_t turn = 0; turn < turns; ++turn) {
      auto text = Sampler(shape, full, turn).document();
      if (text && encodes(codec, *text)) return text;
      if (!first) first = std::move(text);
    }
  }
  return first;
}

}  // namespace sluice::schema

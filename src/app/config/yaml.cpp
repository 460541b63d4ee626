#include "app/config/yaml.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "base/core/strings.h"

namespace sluice::config {
namespace {

/// Aliases can make a small file endless, or vast.
constexpr int max_depth = 64;
constexpr std::size_t max_nodes = 200'000;

class Converter {
 public:
  explicit Converter(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] std::string origin(const YAML::Mark& mark) const {
    return formatted("{}, line {}", path_, std::max(mark.line, 0) + 1);
  }

  Result<YamlNode> convert(const YAML::Node& from, const std::string& key, const YAML::Mark& mark,
                           int depth) {
    YamlNode node{.key = key, .origin = origin(mark)};
    if (depth > max_depth || ++nodes_ > max_nodes) return node.refuse("is too deep or too large");
    if (from.IsScalar()) {
      node.kind = YamlNode::Kind::Scalar;
      node.scalar = from.Scalar();
    } else if (from.IsSequence()) {
      node.kind = YamlNode::Kind::List;
      for (const YAML::Node& item : from) {
        node.children.push_back(SLUICE_TRY(convert(item, key, item.Mark(), depth + 1)));
      }
    } else if (from.IsMap()) {
      node.kind = YamlNode::Kind::Map;
      SLUICE_TRY(fill_map(from, node, depth));
    }
    // An unquoted value that starts with "!" is a tag, and would be lost in silence.
    if (from.Tag().size() > 1 && from.Tag().starts_with('!')) {
      return node.refuse("starts with \"!\", so it needs quotes");
    }
    return node;
  }

 private:
  Result<> fill_map(const YAML::Node& from, YamlNode& map, int depth) {
    std::vector<YamlNode> merged;
    for (const auto& entry : from) {
      const YAML::Node& key = entry.first;
      if (!key.IsScalar())
        return fail(Fault::Invalid, "{}: a key must be text", origin(key.Mark()));
      YamlNode child = SLUICE_TRY(convert(entry.second, key.Scalar(), key.Mark(), depth + 1));
      if (map.find(child.key) != nullptr) return child.refuse("is given twice");
      if (child.key != "<<") {
        map.children.push_back(std::move(child));
      } else if (child.kind == YamlNode::Kind::List) {
        std::ranges::move(child.children, std::back_inserter(merged));
      } else {
        merged.push_back(std::move(child));
      }
    }
    for (YamlNode& source : merged) {
      SLUICE_TRY(source.expect_map());
      for (YamlNode& child : source.children) {
        if (map.find(child.key) == nullptr) map.children.push_back(std::move(child));
      }
    }
    return {};
  }

  std::string path_;
  std::size_t nodes_ = 0;
};

/// Finds blanks that look like spaces, for which yaml-cpp blames another line, or none.
Result<> check_blanks(const std::string& text, const std::string& path) {
  if (trim(text).starts_with('{')) return {};  // JSON, where indentation means nothing.
  std::size_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (line.starts_with('\t') && !trim(line).empty() && !trim(line).starts_with('#')) {
      return fail(Fault::Invalid, "{}, line {}: YAML is indented with spaces, not tabs", path,
                  number);
    }
    // Text that was copied from a web page has these.
    if (trim(line).starts_with("\u00A0") ||
        (line.contains(":\u00A0") && line.find(":\u00A0") == line.find(':') &&
         !trim(line).starts_with('#'))) {
      return fail(Fault::Invalid, "{}, line {}: a no-break space stands where a space belongs",
                  path, number);
    }
  }
  return {};
}

}  // namespace

Result<YamlNode> parse_yaml(const std::string& text, const std::string& path) {
  if (text.contains('\0')) return fail(Fault::Invalid, "{} is not a text file", path);
  SLUICE_TRY(check_blanks(text, path));
  Converter converter(path);
  try {
    std::optional<YamlNode> root;
    for (const YAML::Node& document : YAML::LoadAll(text)) {
      if (document.IsNull()) continue;
      if (root) {
        return fail(Fault::Invalid, "{}: a second YAML document starts here, and only one is read",
                    converter.origin(document.Mark()));
      }
      root = SLUICE_TRY(converter.convert(document, "", document.Mark(), 0));
    }
    return root.value_or(YamlNode{.origin = path});
  } catch (const YAML::Exception& error) {
    // After a colon, the library's messages quote the file.
    return fail(Fault::Invalid, "{}: not valid YAML: {}", converter.origin(error.mark),
                error.msg.substr(0, error.msg.find(':')));
  }
}

}  // namespace sluice::config

#include <algorithm>

#include "app/config/sections.h"
#include "base/core/strings.h"

namespace sluice::config {
namespace {

/// A shorter key could be guessed, and then so could every hashed value that has few possibilities.
constexpr std::size_t shortest_hash_key = 16;

Result<std::string> field_path(const std::string& text) {
  // Without this, YAML's `yes` would mask a field of that name, and nothing else.
  if (!text.starts_with('$')) {
    return fail(Fault::Invalid, "write true, false, or paths that start with $");
  }
  SLUICE_TRY(mask::FieldPath::compile(text));
  return text;
}

Result<std::string> shown_path(const std::string& text) {
  if (!text.starts_with('$')) return fail(Fault::Invalid, "write paths that start with $");
  SLUICE_TRY(mask::FieldPath::compile(text, mask::FieldPath::Spelling::Exact));
  return text;
}

/// The list in `key: {except: [...]}`. Empty when `key` has another form.
Result<std::vector<std::string>> read_allow_list(const YamlNode& mask, std::string_view key,
                                                 const ValueReader& values, const auto& parse) {
  const YamlNode* const node = mask.find(key);
  if (node == nullptr || node->kind != YamlNode::Kind::Map) return std::vector<std::string>();
  SLUICE_TRY(node->expect_keys({"except"}));
  if (node->find("except") == nullptr) return node->refuse("needs except, with what to show");
  return values.each_under(*node, "except", parse);
}

Result<mask::MaskSpec::Part> read_part(const YamlNode& mask, std::string_view side,
                                       const ValueReader& values) {
  auto except = SLUICE_TRY(read_allow_list(mask, side, values, shown_path));
  if (!except.empty()) return mask::MaskSpec::Part{.except = std::move(except)};
  if (const YamlNode* node = mask.find(side);
      node != nullptr && node->kind != YamlNode::Kind::List) {
    const std::string word = ascii_lower(SLUICE_TRY(values.word(*node)));
    if (word == "true" || word == "false") return mask::MaskSpec::Part{.whole = word == "true"};
  }
  auto paths = SLUICE_TRY(values.each_under(mask, side, field_path));
  return mask::MaskSpec::Part{.paths = std::move(paths)};
}

Result<std::string> header_name(const std::string& name) {
  constexpr std::string_view switches[] = {"true", "false", "yes", "no"};
  if (std::ranges::contains(switches, ascii_lower(name)) ||
      name.find_first_of("*?,\n") != std::string::npos) {
    return fail(Fault::Invalid, "list each header by its whole name, as in [a, b]");
  }
  return name;
}

Result<> read_treatment(const YamlNode& mask, const ValueReader& values, mask::MaskSpec& spec) {
  const YamlNode* const with = mask.find("with");
  const YamlNode* const key = mask.find("hash_key");
  if (with != nullptr) spec.with = SLUICE_TRY(values.word(*with));
  if (key != nullptr) spec.hash_key = SLUICE_TRY(values.word(*key));
  if (const auto treatment = mask::Treatment::parse(spec.with, spec.hash_key); !treatment) {
    return (with != nullptr ? with : key)->refuse("is wrong: " + treatment.error().message);
  }
  if (key != nullptr && spec.hash_key.size() < shortest_hash_key) {
    return key->refuse(formatted("needs at least {} characters", shortest_hash_key));
  }
  return {};
}

Result<mask::MaskPtr> read_mask(const YamlNode& node, const ValueReader& values,
                                const std::vector<std::string>& clusters) {
  SLUICE_TRY(node.expect_keys(
      {"name", "topics", "clusters", "key", "value", "except", "headers", "with", "hash_key"}));
  const YamlNode* const name = node.find("name");
  if (name == nullptr || node.find("topics") == nullptr) {
    return node.refuse("needs a name and topics in each mask");
  }
  const auto cluster = [&](const auto& glob) { return glob_among(glob, clusters, "cluster"); };
  mask::MaskSpec spec;
  spec.name = SLUICE_TRY(values.word(*name));
  spec.topics = SLUICE_TRY(values.each_under(node, "topics", topic_glob));
  spec.clusters = SLUICE_TRY(values.each_under(node, "clusters", cluster));
  spec.key = SLUICE_TRY(read_part(node, "key", values));
  spec.value = SLUICE_TRY(read_part(node, "value", values));
  if (const YamlNode* const except = node.find("except")) {
    if (spec.value != mask::MaskSpec::Part() && !spec.value.whole)
      return except->refuse("hides all the rest of the value, so value takes no paths beside it");
    spec.value = {.except = SLUICE_TRY(values.each_under(node, "except", shown_path))};
  }
  spec.headers_except = SLUICE_TRY(read_allow_list(node, "headers", values, header_name));
  if (spec.headers_except.empty())
    spec.headers = SLUICE_TRY(values.each_under(node, "headers", header_name));
  SLUICE_TRY(read_treatment(node, values, spec));
  return mask::Mask::compile(spec).transform_error(
      [&](const Error& error) { return error.within(node.origin); });
}

}  // namespace

Result<std::vector<mask::MaskPtr>> read_masks(const YamlNode& root, const ValueReader& values,
                                              const std::vector<access::ClusterScope>& places) {
  std::vector<mask::MaskPtr> masks;
  const YamlNode* const section = root.find("masks");
  if (section == nullptr || section->kind == YamlNode::Kind::Null) return masks;
  if (section->kind != YamlNode::Kind::List) {
    return section->refuse("must be a list, in which each mask starts with \"- \"");
  }
  std::vector<std::string> clusters;
  std::ranges::transform(places, std::back_inserter(clusters), &access::ClusterScope::cluster);
  for (const YamlNode& node : section->children) {
    mask::MaskPtr mask = SLUICE_TRY(read_mask(node, values, clusters));
    if (std::ranges::contains(masks, mask->name, &mask::Mask::name)) {
      return node.find("name")->refuse("is that of an earlier mask");
    }
    masks.push_back(std::move(mask));
  }
  return masks;
}

}  // namespace sluice::config

#include "sluice/proxy/test_kit.h"

namespace sluice::proxy::kit {
namespace {

Setting blank(Setting::Kind kind) { return {.kind = kind, .key = "filters", .origin = "the test"}; }

void put_under(const std::string& key, Setting& setting) {
  setting.key = key;
  if (setting.kind != Setting::Kind::List) return;
  for (Setting& item : setting.children) put_under(key, item);
}

}  // namespace

Value::Value(std::string text) : setting(blank(Setting::Kind::Scalar)) {
  setting.scalar = std::move(text);
}

Setting map(std::initializer_list<std::pair<std::string, Value>> values) {
  Setting made = blank(Setting::Kind::Map);
  for (const auto& [key, value] : values) put_under(key, made.children.emplace_back(value.setting));
  return made;
}

Setting list(std::initializer_list<Value> items) {
  Setting made = blank(Setting::Kind::List);
  for (const Value& item : items) made.children.push_back(item.setting);
  return made;
}

}  // namespace sluice::proxy::kit

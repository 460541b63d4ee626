#include "server/api/mcp/page_output.h"

#include "base/core/strings.h"
#include "server/api/record_json.h"

namespace sluice::server {
namespace {

/// Writes each item as a line of JSON.
class ItemRenderer final : public scan::Renderer {
 public:
  ItemRenderer(std::span<const std::string> stats, std::size_t preview)
      : stats_(stats), preview_(preview) {}

  Result<> render(record::RecordView& record, std::string& out) override {
    SLUICE_TRY(append_record_members(out += '{', record, preview_));
    out += "}\n";
    return {};
  }

  Result<> render_groups(const aggregate::GroupPage& page, std::string& out) override {
    for (aggregate::Group group : page.groups) {
      bool cut = false;
      for (std::string& value : group.by) cut |= shorten(value);
      append_item(out, aggregate::to_json(group, page, stats_), cut);
    }
    return {};
  }

  Result<> render_fields(const aggregate::FieldList& list, std::string& out) override {
    for (aggregate::FieldProfile field : list.fields) {
      bool cut = false;
      for (aggregate::Occurrences& value : field.top) cut |= shorten(value.text);
      append_item(out, aggregate::to_json(field, list), cut);
    }
    return {};
  }

 private:
  /// Replaces a long JSON value with a string that holds its start. Says whether it did.
  bool shorten(std::string& value) const {
    if (value.size() <= preview_) return false;
    std::string start;
    json::append_string(start, value.substr(value.starts_with('"') ? 1 : 0, preview_));
    value = std::move(start);
    return true;
  }

  static void append_item(std::string& out, json::Object item, bool cut) {
    if (cut) item.add("cut", true);
    out.append(item.text()) += '\n';
  }

  std::span<const std::string> stats_;
  std::size_t preview_;
};

}  // namespace

Result<> PageOutput::begin(const std::vector<OpenedTopic>& topics,
                           const http::GiveUp& /*give_up*/) {
  for (const auto& [topic, decoding] : topics) {
    if (!decoding.masking) continue;
    for (const mask::MaskPtr& mask : decoding.masking->masks) masks_.insert(mask->name);
  }
  return {};
}

std::unique_ptr<scan::Renderer> PageOutput::renderer() {
  return std::make_unique<ItemRenderer>(stats_, preview_);
}

Result<> PageOutput::write(std::string_view rendered, const http::GiveUp& /*give_up*/) {
  for (const std::string_view line : split(rendered, '\n')) {
    if (!line.empty()) page_.offer(line);
  }
  return {};
}

}  // namespace sluice::server

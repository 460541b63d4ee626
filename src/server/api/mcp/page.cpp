#include "server/api/mcp/page.h"

namespace sluice::server {
namespace {

constexpr std::int64_t most_skipped = 1'000'000;

}  // namespace

AnswerPage::AnswerPage(json::Members& arguments, std::int64_t usual_size, std::size_t room)
    : skip_(static_cast<std::uint64_t>(arguments.integer("skip", 0, most_skipped).value_or(0))),
      size_(static_cast<std::uint64_t>(
          arguments.integer("pageSize", 1, most_items).value_or(usual_size))),
      room_(room) {}

void AnswerPage::offer(std::string_view item) {
  if (offered_++ < skip_ || kept_ == size_ || items_.size() >= room_) return;
  if (kept_++ > 0) items_ += ',';
  items_ += item;
}

std::optional<json::Object> AnswerPage::next() const {
  if (offered_ <= skip_ + kept_) return std::nullopt;
  return json::Object().add("skip", skip_ + kept_);
}

json::Object answer_head(bool whole, std::vector<std::string> notes,
                         const std::optional<json::Object>& next) {
  if (next) notes.emplace_back("There may be more. To go on, add `next` to the same arguments.");
  json::Object head;
  head.add("complete", whole && !next);
  if (!notes.empty()) head.add("notes", notes);
  return head.add_if("next", next);
}

}  // namespace sluice::server

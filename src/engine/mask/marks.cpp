#include "engine/mask/marks.h"

#include <algorithm>
#include <set>

#include "engine/mask/coverage.h"
#include "engine/mask/field_walk.h"

namespace sluice::mask {
namespace {

std::string pointer_to(std::span<const FieldWalk::Place> trail) {
  std::string pointer;
  for (const auto& [node, index] : trail) {
    pointer += '/';
    if (index >= 0) {
      pointer += std::to_string(index);
      continue;
    }
    for (const char c : node.name().text()) {
      pointer += c == '/' ? '~' : c;
      if (c == '~' || c == '/') pointer += c == '~' ? '0' : '1';
    }
  }
  return pointer;
}

/// The marks of one part, each once, however often a name is repeated.
class PartMarks {
 public:
  PartMarks(std::string_view part, std::vector<Mark>& marks) : part_(part), marks_(marks) {}

  void add(const std::string& at, const Mask& mask) {
    if (seen_.emplace(at, mask.name).second) marks_.push_back({part_, at, mask.name});
  }

 private:
  std::string_view part_;
  std::vector<Mark>& marks_;
  std::set<std::pair<std::string, std::string>> seen_;
};

Result<> mark_part(std::span<const MaskPtr> masks, serde::Side side, record::Payload& field,
                   PartMarks marks) {
  const auto covers = [&](const MaskPtr& mask) { return mask->part(side).any(); };
  if (!field.bytes() || std::ranges::none_of(masks, covers)) return {};
  const bool withheld = SLUICE_TRY(field.decode())->note.starts_with(withheld_by);
  bool whole = false;
  for (const MaskPtr& mask : masks) {
    if (!(withheld ? covers(mask) : mask->part(side).whole)) continue;
    marks.add("", *mask);
    whole = true;
  }
  const auto root = whole ? std::nullopt : SLUICE_TRY(field.json());
  if (!root || !root->is_container()) return {};
  HitSet uncounted = 0;
  FieldWalk(masks, side).run(*root, uncounted, [&](auto trail, const FieldWalk::Change& change) {
    for (const FieldWalk::Rule* rule : change.rules) {
      // What stands at the index of a removed element has moved up from behind it.
      if (rule->mask->treatment.kind != Treatment::Kind::Remove)
        marks.add(pointer_to(trail), *rule->mask);
    }
  });
  return {};
}

}  // namespace

Result<std::vector<Mark>> find_marks(std::span<const MaskPtr> masks, record::RecordView& masked) {
  std::vector<Mark> marks;
  SLUICE_TRY(mark_part(masks, serde::Side::Key, masked.key(), {"key", marks}));
  SLUICE_TRY(mark_part(masks, serde::Side::Value, masked.value(), {"value", marks}));
  PartMarks of_headers("header", marks);
  const std::span<const wire::RawHeader> headers = SLUICE_TRY(masked.headers());
  for (const auto& [name, value] : headers) {
    for (const MaskPtr& mask : masks) {
      if (value && mask->covers_header(name)) of_headers.add(std::string(name), *mask);
    }
  }
  return marks;
}

}  // namespace sluice::mask

#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/mask/field_path.h"
#include "formats/schema/shape.h"

namespace sluice::config {

/// A field that a mask's path may have been meant for.
struct NearField {
  /// From weakest to strongest, for the path `$.customer.email`.
  enum class Likeness {
    /// A close name that is short or at another depth, or a longer one: `$.customer.work_email`.
    Faint,
    /// The same name under other parents: `$.shop.email`.
    Namesake,
    /// The same name at another depth: `$.email`, `$.after.customer.email`.
    Moved,
    /// The same place, and a name that is one typo away: `$.customer.emial`.
    Misspelt,
  };

  /// The field's path as a mask would spell it. A parent whose name looks like data is `*`.
  std::string path;
  Likeness likeness = Likeness::Faint;
  /// A mask covers it.
  bool hidden = false;
};

/// The fields under the first root of `shape` that resemble `path`, shallowest first. `hiding` has
/// the paths of all the masks on the topic.
std::vector<NearField> near_fields(const mask::FieldPath& path, const schema::Shape& shape,
                                   std::span<const mask::FieldPath* const> hiding);

}  // namespace sluice::config

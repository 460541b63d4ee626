#pragma once

#include <memory>
#include <span>
#include <string>

#include "engine/filter/filter.h"
#include "formats/serde/catalog.h"
#include "sluice/proxy/record_filter.h"

namespace sluice::proxy {

/// The serdes that `sluice read` would use for a topic. Where none is configured, a batch is text,
/// with no question to the registry, unless one of its records names a schema. For one worker
/// thread at a time.
class ViewSerdes {
 public:
  /// `catalog` outlives it.
  ViewSerdes(const serde::Catalog& catalog, std::string topic,
             const filter::CompiledFilter& filter);

  /// Chooses the serdes for one batch's records.
  Result<> choose_for(std::span<const Record> records);

  [[nodiscard]] const serde::Serdes& get() const { return serdes_; }

  /// Whether the filter takes a binary value for text, for want of a serde.
  [[nodiscard]] bool misreads(const Record& record) const;

 private:
  struct Choice {
    /// The filter reads this side, and its serde has not been looked up yet.
    bool due = false;
    /// It is text only because nothing says otherwise.
    bool by_default = false;
    /// For a batch that names a schema. Null if a serde is configured, or there is no registry.
    serde::SerdePtr framed;
  };

  Result<> choose(serde::Side side, std::span<const Record> records, Choice& choice,
                  serde::SerdePtr& serde);

  const serde::Catalog& catalog_;
  const std::string topic_;
  serde::Serdes serdes_;
  Choice key_;
  Choice value_;
};

}  // namespace sluice::proxy

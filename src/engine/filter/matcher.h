#pragma once

#include <memory>

#include "engine/filter/filter.h"
#include "engine/record/record.h"
#include "formats/serde/serde.h"
#include "sluice/result.h"

namespace sluice::filter {

/// A verdict that is sure only for valid JSON of which there is nothing to note.
enum class Glance { Unsure, Fails, Passes };

/// Tests records against a `CompiledFilter`, which it keeps alive. It allocates nothing per record.
/// For one thread.
class Matcher {
 public:
  explicit Matcher(CompiledFilter filter);
  Matcher(Matcher&& other) noexcept;
  Matcher& operator=(Matcher&& other) noexcept;
  ~Matcher();

  /// Whether `record` passes every test but `CompiledFilter::script`. A record that could not be
  /// tested, because it is past a limit or a budget, is an error and never a non-match. The caller
  /// adds which record it was.
  Result<bool> matches(record::RecordView& record);

  /// Whether every test is of a path into the value, so that `glance` may settle a record.
  [[nodiscard]] bool glances() const;

  /// What `matches` would say of a record whose value is stored as the text `json`, in half the
  /// time and with no need to load it. It uses the memory of `record`, which has to be reset
  /// afterwards.
  Glance glance(Bytes json, record::RecordView& record);

  /// Speeds up the tests of records that lie in `records`. Once it has been called, it has to be
  /// called for every batch.
  void start_batch(Bytes records);

  /// After `matches`: whether a path found no JSON in a value that looks as if it holds a match,
  /// such as JSON that is cut short or follows other text.
  bool missed_broken_json(record::RecordView& record);

  /// Readies `next_candidate` for records that `serdes` decode, and says whether it can rule any
  /// out. Cheap enough to call for every batch.
  bool select_prefilter(const serde::Serdes& serdes);

  /// A place before the end of the first record within [from, end) that could match, or `end` when
  /// none could. Records that end at or before it need no `matches`. It reads only [from, end).
  [[nodiscard]] const char* next_candidate(const char* from, const char* end) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sluice::filter

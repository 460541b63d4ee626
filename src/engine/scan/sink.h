#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "engine/aggregate/answers.h"
#include "engine/scan/summary.h"
#include "sluice/result.h"

namespace sluice::record {
class RecordView;
}

namespace sluice::scan {

/// What a sink makes of some matches when it summarises them, such as counts by group. A worker
/// builds one for each task, and the sink merges those that are delivered. A task that runs again,
/// as it does to find where a limit falls, starts a new one, so no match counts twice.
class PartialResult {
 public:
  virtual ~PartialResult() = default;
};

/// Turns matching records into output. Each worker thread has its own. A record may be rendered
/// and then never delivered, so rendering has no other effect.
class Renderer {
 public:
  virtual ~Renderer() = default;

  virtual Result<> render(record::RecordView& record, std::string& out) = 0;

  /// A search that summarises calls one of these at its end, on one renderer, and never `render`.
  /// With no group or no field it calls neither.
  virtual Result<> render_groups(const aggregate::GroupPage& /*page*/, std::string& /*out*/) {
    return fail(Fault::Invalid, "this output takes records, and not groups");
  }
  virtual Result<> render_fields(const aggregate::FieldList& /*list*/, std::string& /*out*/) {
    return fail(Fault::Invalid, "this output takes records, and not fields");
  }

  /// Folds whole rendered records into state for `Sink::merge`. Null if the sink wants the bytes.
  virtual std::unique_ptr<PartialResult> fold(std::string_view /*rendered*/) { return nullptr; }
};

/// Where a read's results go. Only the thread that runs the read calls it.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Null when matches are only counted.
  virtual std::unique_ptr<Renderer> renderer() = 0;

  /// Takes whole rendered records, in order. They count as delivered once this returns, and the
  /// read waits until it does. `Fault::Cancelled` ends the read without an error.
  virtual Result<> write(std::string_view rendered) = 0;

  /// Takes the place of `write` when the renderer folds its records.
  virtual Result<> merge(PartialResult& /*partial*/) { return {}; }

  /// Called as the read begins, after each write, and about twenty times a second. False cancels
  /// the read.
  virtual bool tick(const Progress& progress) = 0;
};

}  // namespace sluice::scan

#include "formats/export/export.h"

#include "engine/output/pieces.h"

namespace sluice::output {
namespace {

class ExportRenderer final : public scan::Renderer {
 public:
  Result<> render(record::RecordView& record, std::string& out) override {
    exports::append_export(out, record.topic(), record.offset(),
                           {.partition = record.partition(),
                            .timestamp = record.timestamp(),
                            .key = record.key().bytes(),
                            .value = record.value().bytes(),
                            .headers = SLUICE_TRY(record.headers())});
    return {};
  }
};

}  // namespace

OutputFormat export_form() { return form_of<ExportRenderer>(); }

}  // namespace sluice::output

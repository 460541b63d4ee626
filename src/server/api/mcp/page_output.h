#pragma once

#include <cstddef>
#include <memory>
#include <set>
#include <span>
#include <string>

#include "server/api/guarded_read.h"
#include "server/api/mcp/page.h"

namespace sluice::server {

/// Offers a read's records, groups or fields to a page. A text that passes `preview` bytes is cut
/// there, and its item then has a member `cut`. It borrows the page and the search.
class PageOutput final : public ReadOutput {
 public:
  PageOutput(AnswerPage& page, const query::Search& search, std::size_t preview)
      : page_(page), stats_(search.stats), preview_(preview) {}

  Result<> begin(const std::vector<OpenedTopic>& topics, const http::GiveUp& give_up) override;
  std::unique_ptr<scan::Renderer> renderer() override;
  Result<> write(std::string_view rendered, const http::GiveUp& give_up) override;

  /// The names of the masks that bind the reader.
  [[nodiscard]] const std::set<std::string>& masks() const { return masks_; }

 private:
  AnswerPage& page_;
  const std::span<const std::string> stats_;
  const std::size_t preview_;
  std::set<std::string> masks_;
};

}  // namespace sluice::server

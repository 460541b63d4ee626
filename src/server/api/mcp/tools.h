#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/build.h"
#include "base/json/members.h"
#include "server/api/call.h"
#include "sluice/result.h"

// The tools that assistants get. None of them changes anything.

namespace sluice::server {

/// One call of a tool. The tool reads its arguments, and checks them with `ApiCall::check`.
struct ToolCall {
  ApiCall& call;
  const ServedCluster& cluster;
  json::Members& arguments;
  /// The arguments that the tool declares.
  std::span<const std::string_view> names;
};

struct ToolAnswer {
  json::Object content;
  /// It broke off, and `content` has what came before and the problem.
  bool failed = false;
};

struct McpTool {
  /// Its entry in the answer to `tools/list`.
  [[nodiscard]] json::Object describe() const;

  std::string_view name;
  std::string_view description;
  std::vector<std::string_view> arguments;
  /// An error is a refusal.
  Result<ToolAnswer> (*run)(const ToolCall&);
};

std::span<const McpTool> mcp_tools();

/// Runs `tool` on the cluster that its arguments name, else on `usual_cluster`, else on the only
/// one where the caller may read.
Result<ToolAnswer> run_tool(ApiCall& call, const McpTool& tool, json::Members& arguments,
                            const std::optional<std::string>& usual_cluster);

// In read_tools.cpp.
Result<ToolAnswer> search_tool(const ToolCall& tool);
Result<ToolAnswer> summarise_tool(const ToolCall& tool);
Result<ToolAnswer> fields_tool(const ToolCall& tool);

}  // namespace sluice::server

#include <limits>
#include <ranges>

#include "base/core/strings.h"
#include "server/api/route.h"
#include "server/api/search.h"
#include "server/store/searches.h"

namespace sluice::server {
namespace {

constexpr std::size_t max_name_size = 255;
/// The most bytes of `search` and `view` together.
constexpr std::size_t max_search_size = 64 * kib;

json::Object json_of(const store::SavedSearch& saved) {
  json::Object object;
  object.add("id", saved.id)
      .add("name", saved.name)
      .add("cluster", saved.cluster)
      .add("search", json::Raw{saved.search});
  if (saved.view) object.add("view", json::Raw{*saved.view});
  return object.add("updated", saved.updated);
}

std::string take_name(json::Members& members, std::string_view member) {
  std::string name = members.required_text(member);
  if (trim(name).empty() || name.size() > max_name_size)
    members.refuse(member, formatted("expected 1 to {} bytes, not all blank", max_name_size));
  return name;
}

std::optional<std::string> take_object(json::Members& members, std::string_view member) {
  return members.node(member).transform([&](json::Node node) {
    if (node.kind() != json::Kind::Object) members.refuse(member, "expected an object");
    std::string text;
    json::append_compact(text, node);
    return text;
  });
}

/// Only the search's form is checked. What it may read is settled each time that it is run.
Result<store::SavedSearch> take_draft(ApiCall& call, std::optional<std::int64_t> id) {
  auto body = SLUICE_TRY(call.body());
  store::SavedSearch draft{.id = id,
                           .name = take_name(body, "name"),
                           .cluster = take_name(body, "cluster"),
                           .search = take_object(body, "search").value_or(""),
                           .view = take_object(body, "view")};
  if (id) draft.if_updated = body.integer("ifUpdated", 0, std::numeric_limits<Timestamp>::max());
  if (auto search = body.object("search")) {
    std::ignore = take_search(*search);
  } else {
    body.refuse("search", "it is required");
  }
  SLUICE_TRY(call.check(body));
  if (draft.search.size() + (draft.view ? draft.view->size() : 0) > max_search_size) {
    return call.refuse({.status = 413,
                        .code = "too-large",
                        .detail = formatted("a saved search and its view may take {} KiB together",
                                            max_search_size / kib)});
  }
  return draft;
}

/// A path that has no number there gives 0, which no search has.
std::int64_t id_in_path(const ApiCall& call) {
  return parse_integer<std::int64_t>(call.parameter("id")).value_or(0);
}

Result<> put(ApiCall& call, std::optional<std::int64_t> id) {
  auto draft = SLUICE_TRY(take_draft(call, id));
  const auto saved =
      store::save_search(call.store(), call.caller().name, std::move(draft), call.entry());
  if (saved) return call.reply(json_of(*saved), id ? 200 : 201);
  const bool is_stale = saved.error().fault == Fault::Denied;
  if (!is_stale && saved.error().fault != Fault::Invalid) return fail(saved.error());
  return call.refuse({.status = 409,
                      .code = "conflict",
                      .detail = saved.error().message,
                      .member = is_stale ? "ifUpdated" : "name"});
}

Result<> list_searches(ApiCall& call) {
  const auto saved = SLUICE_TRY(store::list_searches(call.store(), call.caller().name));
  return call.reply(json::Object().add("searches", saved | std::views::transform(json_of)));
}

Result<> save(ApiCall& call) { return put(call, std::nullopt); }

Result<> replace(ApiCall& call) { return put(call, id_in_path(call)); }

Result<> discard(ApiCall& call) {
  SLUICE_TRY(
      store::delete_search(call.store(), call.caller().name, id_in_path(call), call.entry()));
  return call.reply_empty();
}

}  // namespace

std::vector<Route> search_routes() {
  return {
      {"GET", "/searches", "search.list", list_searches},
      {"POST", "/searches", "search.save", save, Body::Small},
      {"PUT", "/searches/{id}", "search.replace", replace, Body::Small},
      {"DELETE", "/searches/{id}", "search.delete", discard},
  };
}

}  // namespace sluice::server

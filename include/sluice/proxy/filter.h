#pragma once

#include <optional>
#include <type_traits>
#include <vector>

#include "sluice/proxy/context.h"
#include "sluice/proxy/later.h"
#include "sluice/proxy/message.h"
#include "sluice/proxy/result.h"

namespace sluice::proxy {

class Filter;

namespace detail {

/// One interface that a filter inherits.
template <typename Any>
struct Handler {
  /// None for a catch-all.
  std::optional<wire::ApiKey> key;
  void* self;
  bool (*wants)(void* self, wire::ApiKey key, wire::Version version);
  Later<FilterResult<Any>> (*handle)(void* self, const Any& message, Context& context);
};

struct Handlers {
  static const Handlers& of(const Filter& filter);

  std::vector<Handler<AnyRequest>> requests;
  std::vector<Handler<AnyResponse>> responses;
};

}  // namespace detail

/// The base of all filters. A filter inherits an interface for each message that it wants, from
/// "sluice/proxy/apis/", or a catch-all. In one direction it is specific or a catch-all, never
/// both.
///
/// It serves one connection. It is created, called and destroyed on that connection's thread, so
/// its members need no locks. A handler that throws, or whose result is not ready within the time
/// limit, closes that connection. A handler must not block: see `Context::offload`.
///
/// Several requests may come before any response, and responses may come in any order.
class Filter {
 public:
  Filter() = default;
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;
  virtual ~Filter() = default;

 protected:
  /// How a generated interface makes itself known.
  template <wire::Message M, auto Wants, auto Handle, typename Interface>
  void intercept(Interface* interface) {
    using Any = std::conditional_t<requires { typename M::Response; }, AnyRequest, AnyResponse>;
    add(detail::Handler<Any>{M::api_key, interface,
                             [](void* self, wire::ApiKey, wire::Version version) {
                               return (static_cast<Interface*>(self)->*Wants)(version);
                             },
                             [](void* self, const Any& message, Context& context) {
                               return (static_cast<Interface*>(self)->*Handle)(
                                   Typed<M, Any>(message), context);
                             }});
  }

  template <typename Any, auto Wants, auto Handle, typename Interface>
  void intercept_all(Interface* interface) {
    add(detail::Handler<Any>{std::nullopt, interface,
                             [](void* self, wire::ApiKey key, wire::Version version) {
                               return (static_cast<Interface*>(self)->*Wants)(key, version);
                             },
                             [](void* self, const Any& message, Context& context) {
                               return (static_cast<Interface*>(self)->*Handle)(message, context);
                             }});
  }

 private:
  friend struct detail::Handlers;

  void add(const detail::Handler<AnyRequest>& handler) { handlers_.requests.push_back(handler); }
  void add(const detail::Handler<AnyResponse>& handler) { handlers_.responses.push_back(handler); }

  detail::Handlers handlers_;
};

inline const detail::Handlers& detail::Handlers::of(const Filter& filter) {
  return filter.handlers_;
}

/// The catch-all interface for requests. A body is decoded only if the handler asks for it.
class RequestFilter : public virtual Filter {
 public:
  [[nodiscard]] virtual bool wants_request(wire::ApiKey /*key*/, wire::Version /*version*/) const {
    return true;
  }
  virtual Later<RequestResult> on_request(AnyRequest request, Context& context) = 0;

 protected:
  RequestFilter() {
    intercept_all<AnyRequest, &RequestFilter::wants_request, &RequestFilter::on_request>(this);
  }
};

/// The catch-all interface for responses. A body is decoded only if the handler asks for it.
class ResponseFilter : public virtual Filter {
 public:
  [[nodiscard]] virtual bool wants_response(wire::ApiKey /*key*/, wire::Version /*version*/) const {
    return true;
  }
  virtual Later<ResponseResult> on_response(AnyResponse response, Context& context) = 0;

 protected:
  ResponseFilter() {
    intercept_all<AnyResponse, &ResponseFilter::wants_response, &ResponseFilter::on_response>(this);
  }
};

}  // namespace sluice::proxy

#include "net/http/parser.h"

#include <simdutf.h>

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <boost/url/authority_view.hpp>
#include <boost/url/parse.hpp>

#include "base/core/strings.h"

namespace sluice::http {
namespace {

namespace beast = boost::beast;
namespace urls = boost::urls;
using Code = beast::error_code;
using Flaw = beast::http::error;
using Text = beast::string_view;

constexpr std::size_t max_head = 32 * kib;
constexpr std::size_t max_headers = 100;
constexpr std::ptrdiff_t max_pieces = 100;
constexpr std::string_view bad_framing =
    "the request has to have one Content-Length, or Transfer-Encoding: chunked, and not both";

Refusal explain(const Code& code) {
  if (code == Flaw::header_limit) {
    return {431, formatted("the request's line and headers are over {} KiB", max_head / kib)};
  }
  if (code == Flaw::bad_content_length || code == Flaw::multiple_content_length ||
      code == Flaw::bad_transfer_encoding) {
    return {400, std::string(bad_framing)};
  }
  if (code == Flaw::bad_method || code == Flaw::bad_target || code == Flaw::bad_version) {
    return {400, "the request does not start with a method, a path and HTTP/1.1, then CRLF"};
  }
  if (code == Flaw::bad_chunk || code == Flaw::bad_chunk_extension) {
    return {400, "a chunk of the request's body is malformed"};
  }
  return {400, "a line of the request is malformed"};
}

Result<std::string> decoded(urls::pct_string_view text, bool plus_is_space) {
  urls::encoding_opts options;
  options.space_as_plus = plus_is_space;
  std::string plain = text.decode(options);
  // A name that a C library would cut short could pass one check and mean something else later.
  if (plain.contains('\0') || !simdutf::validate_utf8(plain.data(), plain.size())) {
    return fail(Fault::Invalid, "the request's target has a NUL, or is not UTF-8");
  }
  return plain;
}

/// Whether `text` is a host, with or without a port.
bool is_authority(std::string_view text) {
  const auto authority = urls::parse_authority(text);
  return authority && !authority->has_userinfo() && !authority->encoded_host().empty();
}

/// Fills in the path and query of `request`, and gives the authority if `target` is a whole URL, as
/// a view of it. An error repeats none of `target`.
Result<std::string_view> read_target(std::string_view target, HttpServerRequest& request) {
  const bool whole = !target.starts_with('/');
  const auto url = whole ? urls::parse_absolute_uri(target) : urls::parse_origin_form(target);
  const auto is_web = [](urls::scheme scheme) {
    return scheme == urls::scheme::http || scheme == urls::scheme::https;
  };
  if (!url || (whole && !(is_web(url->scheme_id()) && is_authority(url->encoded_authority())))) {
    return fail(Fault::Invalid,
                "the request's target is not a path, or has a character that needs %-encoding");
  }
  const std::string_view path = url->encoded_path();
  if (std::ranges::count(path, '/') > max_pieces ||
      std::cmp_greater(url->encoded_params().size(), max_pieces)) {
    return fail(Fault::Invalid, "the request's target has more than {} segments or parameters",
                max_pieces);
  }
  if (path.size() > 1) {
    for (const std::string_view segment : split(path.substr(1), '/')) {
      request.path.push_back(SLUICE_TRY(decoded(segment, false)));
    }
  }
  for (const auto parameter : url->encoded_params()) {
    if (parameter.key.empty() && !parameter.has_value) continue;
    std::string name = SLUICE_TRY(decoded(parameter.key, true));
    request.query.emplace_back(std::move(name), SLUICE_TRY(decoded(parameter.value, true)));
  }
  return whole ? std::string_view(url->encoded_authority()) : std::string_view();
}

}  // namespace

class RequestParser::Beast final : public beast::http::basic_parser<true> {
 public:
  explicit Beast(ParsedRequest& message) : message_(message) {
    header_limit(max_head);
    body_limit(boost::none);
  }

  std::expected<Bytes, Refusal> take(Bytes& input) {
    // Some clients end a body with a line break that is no part of it.
    while (!message_.started && (input.starts_with('\r') || input.starts_with('\n'))) {
      input.remove_prefix(1);
    }
    if (input.empty()) return Bytes();
    message_.started = true;
    Code code;
    const std::size_t used = put(boost::asio::const_buffer(input.data(), input.size()), code);
    input.remove_prefix(used);
    // Beast sets no limit on the line that starts a chunk.
    if (code == Flaw::need_more && input.size() > max_head) code = Flaw::bad_chunk;
    // Beast waits for eight bytes of version, even when the first line has ended.
    if (code == Flaw::need_more && message_.request.method.empty() && input.contains('\n')) {
      code = Flaw::bad_version;
    }
    if (refusal_) return std::unexpected(*refusal_);
    if (code && code != Flaw::need_more) return std::unexpected(explain(code));
    return std::exchange(piece_, {});
  }

 private:
  void refuse(Code& code, int status, std::string_view reason) {
    refusal_ = {status, std::string(reason)};
    code = Flaw::bad_value;
  }

  [[nodiscard]] std::ptrdiff_t count(std::string_view name) const {
    return std::ranges::count(message_.request.headers, name, &Pairs::value_type::first);
  }

  void on_request_impl(beast::http::verb, Text method, Text target, int version,
                       Code& code) override {
    message_.request.method = method;
    message_.old = version < 11;
    const auto authority = read_target(target, message_.request);
    if (!authority) return refuse(code, 400, authority.error().message);
    authority_ = *authority;
  }

  void on_field_impl(beast::http::field, Text name, Text value, Code& code) override {
    if (message_.request.headers.size() == max_headers) {
      return refuse(code, 431, formatted("the request has more than {} headers", max_headers));
    }
    message_.request.headers.emplace_back(ascii_lower(name), value);
  }

  void on_header_impl(Code& code) override {
    HttpServerRequest& request = message_.request;
    const auto host = request.header("host");
    if (host ? count("host") > 1 || !is_authority(*host) : !message_.old) {
      return refuse(code, 400, "the request has to have one Host header, which names a host");
    }
    if (const auto coding = request.header("transfer-encoding")) {
      if (ascii_lower(*coding) != "chunked" || message_.old) return refuse(code, 400, bad_framing);
    }
    if (!authority_.empty()) {
      std::erase_if(request.headers, [](const auto& header) { return header.first == "host"; });
      request.headers.emplace_back("host", authority_);
    }
    message_.has_head = true;
    if (!chunked()) message_.length = content_length().value_or(0);
    message_.keep_alive = keep_alive();
    message_.expects_continue =
        !message_.old && message_.length != 0U &&
        ascii_lower(request.header("expect").value_or("")) == "100-continue";
  }

  std::size_t on_body_impl(Text body, Code&) override {
    piece_ = body;
    return body.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t, Text body, Code& code) override {
    return on_body_impl(body, code);
  }

  void on_finish_impl(Code&) override { message_.whole = true; }

  void on_response_impl(int, Text, int, Code&) override {}
  void on_trailer_field_impl(beast::http::field, Text, Text, Code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}

  ParsedRequest& message_;
  /// The authority of a target that is a whole URL. It stands in for the Host header.
  std::string authority_;
  Bytes piece_;
  std::optional<Refusal> refusal_;
};

RequestParser::RequestParser(ParsedRequest& message) : beast_(std::make_unique<Beast>(message)) {}

RequestParser::~RequestParser() = default;

std::expected<Bytes, Refusal> RequestParser::take(Bytes& input) { return beast_->take(input); }

std::string_view status_phrase(int status) {
  const auto known = beast::http::int_to_status(static_cast<unsigned>(status));
  return known == beast::http::status::unknown ? Text() : beast::http::obsolete_reason(known);
}

}  // namespace sluice::http

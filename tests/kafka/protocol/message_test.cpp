#include "kafka/protocol/frame.h"
#include "sluice/wire/messages/api_versions.h"
#include "sluice/wire/messages/fetch.h"
#include "sluice/wire/messages/metadata.h"
#include "support/expect.h"

namespace sluice::wire {
namespace {

using namespace std::string_literals;
using test::must;
using test::refusal;

template <Message T>
std::string encoded(const T& message, Version version) {
  std::string bytes;
  must(encode(message, version, bytes));
  return bytes;
}

TEST(Message, RecordsAreViewsIntoTheInput) {
  FetchResponse response;
  response.responses.emplace_back().partitions.emplace_back().records = "some records";
  const std::string bytes = encoded(response, 12);
  FetchResponse decoded;
  must(decode(bytes, 12, decoded));
  EXPECT_TRUE(decoded == response);
  EXPECT_EQ(decoded.responses[0].partitions[0].records->begin(),
            bytes.data() + bytes.find("some records"));
}

TEST(Message, DecodingReplacesWhatWasThere) {
  FetchRequest request;
  request.rack_id = "east";
  request.topics.resize(2);
  must(decode(encoded(FetchRequest(), 4), 4, request));
  EXPECT_TRUE(request == FetchRequest());
}

TEST(Message, ALyingCountAllocatesNothing) {
  MetadataResponse response;
  EXPECT_EQ(refusal(decode("\x7f\xff\xff\xff", 0, response)),
            "a MetadataResponse of version 0 is corrupt: a length runs past its end");
  EXPECT_EQ(response.brokers.capacity(), 0U);

  EXPECT_FALSE(decode("\0\1\0\0"s + std::string(65'536, '\xff'), 0, response));
  EXPECT_LE(response.brokers.capacity(), 1U);
}

TEST(Message, NullIsOnlyForVersionsThatAllowIt) {
  MetadataRequest request;
  request.topics.reset();
  EXPECT_EQ(encoded(request, 0), "\0\0\0\0"s);
  EXPECT_EQ(encoded(request, 1), "\xff\xff\xff\xff");
  EXPECT_TRUE(refusal(decode("\xff\xff\xff\xff", 0, request)).contains("null"));
}

TEST(Message, TagsMustRise) {
  ApiVersionsRequest request;
  must(decode("\1\1\2\4\0\5\0"s, 3, request));
  EXPECT_EQ(request.unknown_tags.size(), 2U);
  EXPECT_TRUE(refusal(decode("\1\1\2\5\0\5\0"s, 3, request)).contains("out of order"));
}

TEST(Message, RefusesUnknownVersionsAndOverlongStrings) {
  std::string out;
  FetchRequest request;
  EXPECT_EQ(encode(request, 3, out).error().fault, Fault::Unsupported);
  EXPECT_EQ(decode("", FetchRequest::max_version + 1, request).error().fault, Fault::Unsupported);
  request.rack_id = std::string(32'768, 'r');
  EXPECT_EQ(encode(request, 11, out).error().fault, Fault::Limit);
}

TEST(Frame, ARequestHasItsSizeAndHeader) {
  std::string frame = "before";
  must(encode_request(ApiVersionsRequest(), 0, 7, "me", frame));
  EXPECT_EQ(frame, "before\0\0\0\x0c\0\x12\0\0\0\0\0\7\0\2me"s);
}

TEST(Frame, ARefusedApiVersionsIsReadAsVersionZero) {
  ApiVersionsResponse refused{.error_code = ErrorCode::UnsupportedVersion};
  refused.api_keys.push_back({.api_key = 18, .max_version = 2});
  ApiVersionsResponse response;
  EXPECT_EQ(must(decode_response("\0\0\0\7"s + encoded(refused, 0), 4, response)), 7);
  EXPECT_TRUE(response == refused);
}

TEST(Frame, RefusesAnUnknownApiAndACutHeader) {
  RequestHeader header;
  EXPECT_EQ(decode_header("\x27\x10\0\0\0\0\0\1\0\0"s, header).error().fault, Fault::Unsupported);
  EXPECT_EQ(decode_header("\0\1\0\4\0\0\0\1\0\5ab"s, header).error().fault, Fault::Corrupt);
}

TEST(ErrorCode, BecomesAFaultWithWords) {
  EXPECT_EQ(to_error(ErrorCode::TopicAuthorizationFailed).fault, Fault::Denied);
  EXPECT_EQ(to_error(ErrorCode::NotLeaderOrFollower).fault, Fault::Unavailable);
  EXPECT_EQ(describe(ErrorCode::NotLeaderOrFollower).name, "NotLeaderOrFollower");
  EXPECT_FALSE(is_retriable(ErrorCode{9000}));
  EXPECT_EQ(to_error(ErrorCode{9000}).message,
            "the broker reported an unknown error (Kafka error 9000)");
}

}  // namespace
}  // namespace sluice::wire

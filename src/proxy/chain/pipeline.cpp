#include "proxy/chain/pipeline.h"

#include <algorithm>

#include "proxy/chain/error_response.h"
#include "proxy/chain/produce_split.h"

namespace sluice::proxy {
namespace {

template <typename Any>
bool mixes_kinds(const std::vector<detail::Handler<Any>>& handlers) {
  return handlers.size() > 1 &&
         std::ranges::any_of(handlers, [](const auto& one) { return !one.key; });
}

/// The place that a frame reaches when it leaves `stage`.
std::size_t beyond(std::size_t stage, const Frame& frame) {
  return frame.side == Direction::Request ? stage + 1 : stage;
}

/// Whether `verdict` answers a Produce with an error.
bool rejects(const Verdict& verdict) {
  if (verdict.action == Action::Error) return verdict.code != wire::ErrorCode::None;
  if (verdict.action != Action::Respond || verdict.layout != &wire::ProduceResponse::layout)
    return false;
  const auto& topics = static_cast<const wire::ProduceResponse*>(verdict.response.get())->responses;
  return std::ranges::any_of(topics, [](const auto& topic) {
    return std::ranges::any_of(topic.partition_responses, [](const auto& partition) {
      return partition.error_code != wire::ErrorCode::None;
    });
  });
}

void count(Counter& counter) { counter.fetch_add(1, std::memory_order_relaxed); }

}  // namespace

FilterPipeline::~FilterPipeline() {
  // Coroutines and carried state may refer to their filters.
  deferrals_.clear();
  for (Stage& stage : stages_) stage.lanes = {};
}

void FilterPipeline::add(ConfiguredFilter& configured, std::unique_ptr<Context> context) {
  if (stopped_) return;
  Stage& stage = stages_.emplace_back(&configured, std::move(context));
  try {
    ends_.entering(&configured);
    stage.filter = configured.factory().create({stage.context->connection(), executor_});
    ends_.entering(nullptr);
    if (!stage.filter) throw std::logic_error("its factory created nothing");
    const auto& [requests, responses] = detail::Handlers::of(*stage.filter);
    if (requests.empty() && responses.empty()) {
      throw std::logic_error("it inherits no request or response interface");
    }
    if (mixes_kinds(requests) || mixes_kinds(responses)) {
      throw std::logic_error("it is both a catch-all and specific in one direction");
    }
  } catch (...) {
    filter_failed(stages_.size() - 1);
  }
}

void FilterPipeline::advance(FramePtr frame, std::size_t place) {
  while (frame && !stopped_) {
    const bool is_request = frame->side == Direction::Request;
    if (is_request && last_request_ && frame->exchange.number > *last_request_) return;
    if (place == (is_request ? stages_.size() : frame->exchange.first_stage)) {
      return leave(std::move(frame));
    }
    const std::size_t stage = is_request ? place : place - 1;
    if (Lane& next = lane(stage, frame->side); next.busy && !frame->exchange.is_own()) {
      return next.queue.push_back(std::move(frame));
    }
    const detail::Handlers& handlers = detail::Handlers::of(*stages_[stage].filter);
    frame = is_request ? handle(handlers.requests, stage, std::move(frame))
                       : handle(handlers.responses, stage, std::move(frame));
    if (frame) place = beyond(stage, *frame);
  }
}

template <typename Any>
FramePtr FilterPipeline::handle(const std::vector<detail::Handler<Any>>& handlers,
                                std::size_t stage, FramePtr frame) {
  const auto handler = std::ranges::find_if(
      handlers, [&](const auto& one) { return !one.key || one.key == frame->key(); });
  if (handler == handlers.end() || frame->discarded) return frame;
  Verdict verdict;
  try {
    if (!handler->wants(handler->self, frame->key(), frame->exchange.version)) return frame;
    if (handler->key) {
      if (const auto body = frame->decode(); !body) throw Malformed(body.error().message);
    }
    ends_.entering(stages_[stage].configured);
    auto result = handler->handle(handler->self, Any(*frame, stage), *stages_[stage].context);
    ends_.entering(nullptr);
    if (!result.ready()) {
      count(stages_[stage].configured->tally().deferred);
      if (!frame->exchange.is_own()) lane(stage, frame->side).busy = true;
      const auto held = deferrals_.emplace(deferrals_.end(), stage, executor_->now() + time_limit_,
                                           std::move(frame), std::move(result));
      std::get<decltype(result)>(held->result).when_ready([this, held] { ready_.push_back(held); });
      watch_the_time();
      return nullptr;
    }
    verdict = result.take().verdict;
  } catch (...) {
    filter_failed(stage);
    return nullptr;
  }
  return apply(std::move(verdict), stage, std::move(frame));
}

FramePtr FilterPipeline::apply(Verdict verdict, std::size_t stage, FramePtr frame) {
  ConfiguredFilter& configured = *stages_[stage].configured;
  count(configured.tally()
            .verdicts[std::to_underlying(frame->side)][std::to_underlying(verdict.action)]);
  InFlight& exchange = frame->exchange;
  if (!exchange.expects_response && !verdict.then_close && rejects(verdict)) {
    verdict.then_close = true;
    verdict.reason = unacknowledged_rejection;
  }
  if (verdict.then_close || verdict.action == Action::Close) {
    exchange.close_reason = formatted("the filter {} says: {}", configured.name(), verdict.reason);
    if (!exchange.is_own())
      last_request_ = std::min(exchange.number, last_request_.value_or(exchange.number));
  }
  switch (verdict.action) {
    case Action::Forward:
      return frame;
    case Action::Close:
      ends_.close(LogLevel::Warning, *exchange.close_reason);
      return nullptr;
    case Action::Drop:
      if (!exchange.expects_response) return discard(std::move(frame));
      ends_.close(
          LogLevel::Error,
          formatted("the filter {} dropped a {}, which would leave its sender waiting for ever",
                    configured.name(), frame->layout().name));
      return nullptr;
    default:
      return answer(std::move(verdict), stage, std::move(frame));
  }
}

FramePtr FilterPipeline::answer(Verdict verdict, std::size_t stage, FramePtr request) {
  const wire::Api& api = *request->exchange.api;
  if (request->side != Direction::Request ||
      (verdict.action == Action::Respond && verdict.layout != api.response)) {
    ends_.close(LogLevel::Error,
                formatted("the filter {} answered a {} with the wrong kind of message",
                          stages_[stage].configured->name(), request->layout().name));
    return nullptr;
  }
  if (!request->exchange.expects_response) return discard(std::move(request));
  if (verdict.action == Action::Error) {
    const auto body = request->decode();
    if (!body) {
      ends_.close(LogLevel::Warning, body.error().message);
      return nullptr;
    }
    verdict.response =
        error_response(api, *body, request->exchange.version, verdict.code, verdict.message);
  }
  FramePtr response =
      Frame::made(Direction::Response, std::move(request->exchange), std::move(verdict.response));
  response->answered = std::move(request);
  return response;
}

FramePtr FilterPipeline::discard(FramePtr request) {
  // To close here would lose the earlier requests that later filters still hold.
  request->discarded = request->exchange.close_reason && !request->exchange.is_own();
  if (request->discarded) return request;
  finish_unanswered(std::move(request->exchange));
  return nullptr;
}

void FilterPipeline::leave(FramePtr frame) {
  InFlight& exchange = frame->exchange;
  if (frame->side == Direction::Request) {
    InFlight done{.api = exchange.api, .close_reason = exchange.close_reason};
    if (!exchange.expects_response) {
      done.question = exchange.question;
      done.asker = std::exchange(exchange.asker, std::nullopt);
    }
    if (!frame->discarded) ends_.reached_broker(std::move(frame));
    return finish_unanswered(std::move(done));
  }
  if (!exchange.is_own()) return ends_.reached_client(std::move(frame));

  const auto body = frame->decode();
  if (!body) return ends_.close(LogLevel::Warning, body.error().message);
  if (exchange.close_reason) return ends_.close(LogLevel::Warning, *exchange.close_reason);
  questions_.erase(exchange.question);
  exchange.carried.clear();
  auto asker = *std::exchange(exchange.asker, std::nullopt);
  asker.set({std::shared_ptr<Frame>(std::move(frame)), *body});
}

void FilterPipeline::finish_unanswered(InFlight exchange) {
  if (exchange.asker) {
    questions_.erase(exchange.question);
    exchange.asker->set(exchange.api->response->make());
  }
  if (exchange.close_reason) ends_.close(LogLevel::Warning, *exchange.close_reason);
}

Later<std::shared_ptr<const void>> FilterPipeline::ask(std::size_t stage, std::size_t place,
                                                       FramePtr request) {
  InFlight& exchange = request->exchange;
  exchange.first_stage = place;
  exchange.question = ++questions_asked_;
  auto later = exchange.asker.emplace(executor_).later();
  questions_[exchange.question] = {stage, executor_->now() + time_limit_, exchange.api};
  watch_the_time();
  advance(std::move(request), place);
  ends_.entering(stages_[stage].configured);
  return later;
}

void FilterPipeline::resume() {
  while (!ready_.empty() && !stopped_) {
    for (const auto deferral : std::exchange(ready_, {})) {
      if (!stopped_) conclude(deferral);
    }
  }
}

void FilterPipeline::conclude(std::list<Deferral>::iterator deferral) {
  const std::size_t stage = deferral->stage;
  Verdict verdict;
  try {
    verdict = std::visit([](auto& result) { return result.take().verdict; }, deferral->result);
  } catch (...) {
    return filter_failed(stage);
  }
  FramePtr frame = std::move(deferral->frame);
  deferrals_.erase(deferral);

  const Direction side = frame->side;
  Lane& freed = lane(stage, side);
  if (!frame->exchange.is_own()) freed.busy = false;
  if (FramePtr next = apply(std::move(verdict), stage, std::move(frame))) {
    const std::size_t place = beyond(stage, *next);
    advance(std::move(next), place);
  }
  while (!freed.busy && !freed.queue.empty() && !stopped_) {
    FramePtr next = std::move(freed.queue.front());
    freed.queue.pop_front();
    advance(std::move(next), side == Direction::Request ? stage : stage + 1);
  }
}

void FilterPipeline::filter_failed(std::size_t stage) {
  ends_.entering(nullptr);
  try {
    throw;
  } catch (const Malformed& failure) {
    ends_.close(LogLevel::Warning, failure.what());
  } catch (...) {
    ConfiguredFilter& configured = *stages_[stage].configured;
    count(configured.tally().failed);
    ends_.close(LogLevel::Error, formatted("the filter {} failed: {}", configured.name(),
                                           describe_current_exception()));
  }
}

/// One timer serves all deadlines, as nearly all of them are met.
void FilterPipeline::watch_the_time() {
  if (timer_set_ || (deferrals_.empty() && questions_.empty())) return;
  auto first = Clock::time_point::max();
  if (!deferrals_.empty()) first = deferrals_.front().deadline;
  if (!questions_.empty()) first = std::min(first, questions_.begin()->second.deadline);
  timer_set_ = true;
  executor_->after(first - executor_->now(), [this] { check_the_time(); });
}

void FilterPipeline::check_the_time() {
  timer_set_ = false;
  const auto overdue = [this](std::size_t stage, std::string_view what, std::string_view message) {
    ConfiguredFilter& configured = *stages_[stage].configured;
    count(configured.tally().timed_out);
    ends_.close(LogLevel::Error, formatted("the filter {} {} {} within {} ms", configured.name(),
                                           what, message, time_limit_.count()));
  };
  const auto now = executor_->now();
  if (!deferrals_.empty() && deferrals_.front().deadline <= now) {
    return overdue(deferrals_.front().stage, "gave no result for a",
                   deferrals_.front().frame->layout().name);
  }
  if (!questions_.empty() && questions_.begin()->second.deadline <= now) {
    const Question& question = questions_.begin()->second;
    return overdue(question.stage, "got no answer to its own", question.api->request->name);
  }
  watch_the_time();
}

Chain::Load FilterPipeline::load() const {
  Chain::Load load{.deferring = !deferrals_.empty(), .asking = !questions_.empty()};
  if (!load.deferring) return load;
  const auto add = [&](const Frame& frame) {
    if (frame.side == Direction::Request) {
      ++load.requests_inside;
    } else {
      ++load.responses_inside;
      load.response_bytes += frame.bytes.size();
    }
  };
  for (const Deferral& deferral : deferrals_) add(*deferral.frame);
  for (const Stage& stage : stages_) {
    for (const Lane& each : stage.lanes) {
      for (const FramePtr& frame : each.queue) add(*frame);
    }
  }
  return load;
}

}  // namespace sluice::proxy

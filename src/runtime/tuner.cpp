#include "runtime/tuner.hpp"

#include <fmt/format.h>

#include "language/editing.hpp"
#include "language/program.hpp"

namespace framelane::runtime {

Tuner::Tuner(const Setup& setup, std::string text, io::Context& context, Exchange exchange)
    : setup_(setup),
      context_(context),
      exchange_(std::move(exchange)),
      input_(setup.reader().sample().frame.type()),
      wanted_(std::move(text)),
      at_work_(wanted_),
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

void Tuner::set(std::string_view setting, std::string_view value) {
  const std::scoped_lock lock(mutex_);
  auto tuning = tuning_of(language::with_setting(language::parse(wanted_), setting, value));
  change_encoders(tuning->script);
  wanted_ = tuning->script.text;
  tuning_ = std::move(tuning);
  changed_.notify_one();
}

std::shared_ptr<const preview::Tuning> Tuner::tuning() {
  const std::scoped_lock lock(mutex_);
  if (!tuning_) tuning_ = tuning_of(wanted_);
  return tuning_;
}

std::string Tuner::text() const {
  const std::scoped_lock lock(mutex_);
  return wanted_;
}

void Tuner::follow(const FrameType& input) {
  const std::scoped_lock lock(mutex_);
  input_ = input;
}

void Tuner::stop() {
  thread_.request_stop();
  if (thread_.joinable()) thread_.join();
}

std::shared_ptr<const preview::Tuning> Tuner::tuning_of(const std::string& text) const {
  const PipelineOptions options = setup_.pipeline_options();
  const language::Program program(text, options.outputs);
  return std::make_shared<preview::Tuning>(
      preview::Tuning{program.script(), program.lower(input_, options.planar_input).inputs});
}

/// One setting concerns one step, and so one encoder at most.
void Tuner::change_encoders(const language::Script& script) const {
  for (const Target& target : setup_.targets()) {
    if (!target.encoder_step) continue;
    const language::ValueId stream = *target.encoder_step;
    target.encoder->change(ops::Compression::of(script.kind_of(stream), script.maker_of(stream).arguments));
  }
}

void Tuner::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return wanted_ != at_work_; }) && !stop.stop_requested()) {
    const std::string text = wanted_;
    const FrameType input = input_;
    lock.unlock();
    try {
      Pipeline pipeline(text, setup_.pipeline_options());
      pipeline.prepare(input);
      std::ignore = exchange_(std::move(pipeline));  // Freeing the old one takes time too, and is done here.
      lock.lock();
      at_work_ = text;
    } catch (const std::exception& error) {
      context_.note(fmt::format("a new value was taken back: {}", error.what()));
      lock.lock();
      wanted_ = at_work_;
      tuning_.reset();
      change_encoders(language::parse(wanted_));
    }
  }
}

}  // namespace framelane::runtime

#include "runtime/dispatcher.hpp"

#include <algorithm>
#include <utility>

namespace framelane::runtime {
namespace {

using Outcome = io::Queue<Delivery>::Outcome;

/// A pipeline that takes more of a frame's time than this catches up too slowly to be worth waiting for.
constexpr double busiest_share = 0.8;
/// After this long without a frame, a change of parameters does not wait for the next one to be seen.
constexpr Seconds silence{0.2};

io::QueueLimits limits_for(const Target& target, const io::Tags& frames, bool is_live) {
  if (target.kind().is_preview()) return {io::WhenFull::drops_oldest, 1};
  if (!is_live) return {};
  const auto a_second = static_cast<std::size_t>(std::clamp(frames.rate.value(), 4.0, 1000.0));
  return {io::WhenFull::drops_it, a_second, std::size_t{256} << 20};
}

}  // namespace

Dispatcher::Dispatcher(const Setup& setup, Playback& playback, ComputeMeters& meters, const io::Context& context)
    : targets_(setup.targets()),
      playback_(playback),
      is_live_(context.is_live()),
      compute_(setup, is_live_, tally_, meters) {
  for (const Target& target : targets_) {
    has_previews_ |= target.kind().is_preview();
    queues_.emplace_back(limits_for(target, setup.reader().sample().tags, is_live_), [&target](const io::Tags& frame) {
      for (io::Outlet* outlet : target.outlets) outlet->tally.drop(frame);
    });
  }
}

void Dispatcher::warm_up(const io::Picture& sample) {
  const std::scoped_lock lock(mutex_);
  is_live_ ? compute_.warm_up(sample) : compute_.prepare(sample);
}

void Dispatcher::rouse() {
  const std::scoped_lock lock(mutex_);
  compute_.rouse();
}

bool Dispatcher::dispatch(const io::Picture& picture) {
  std::unique_lock lock(mutex_);
  const auto began = io::Clock::now();
  const bool is_shown = !is_live_ || playback_.lets_through();
  if (!is_shown && shown_ && !shown_->history) shown_->history = compute_.copy_history();
  std::vector<Delivery> deliveries = compute_(picture);
  const bool is_slow = io::Clock::now() - began > busiest_share * picture.tags.seconds(picture.tags.duration());
  slow_frames_ = is_slow ? std::min(slow_frames_ + 1, 3) : 0;
  if (is_shown && has_previews_) {
    show(deliveries);
    shown_ = {picture};
  }
  lock.unlock();

  for (std::size_t i = 0; i < targets_.size(); ++i) {
    const std::size_t bytes = deliveries[i].bytes;
    if (is_preview(i) && !is_shown) queues_[i].pass_over(deliveries[i]);
    if (!is_preview(i) && queues_[i].push(std::move(deliveries[i]), bytes) == Outcome::closed) return false;
  }
  return true;
}

Pipeline Dispatcher::exchange(Pipeline pipeline) {
  const std::scoped_lock lock(mutex_);
  return compute_.exchange(std::move(pipeline));
}

void Dispatcher::refresh_previews() {
  const std::scoped_lock lock(mutex_);
  if (shown_ && (playback_.is_paused() || io::Clock::now() - shown_->picture.tags.arrival > silence))
    show_again(*shown_);
}

void Dispatcher::show(std::vector<Delivery>& deliveries) {
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if (is_preview(i)) queues_[i].push(std::move(deliveries[i]), 0);
  }
}

void Dispatcher::show_again(Shown& shown) {
  shown.picture.tags.is_repeat = true;
  if (shown.history) std::swap(*shown.history, compute_.history());
  compute_.history().rewind();
  std::vector<Delivery> deliveries = compute_(shown.picture);
  if (shown.history) std::swap(*shown.history, compute_.history());
  show(deliveries);
}

}  // namespace framelane::runtime

#include <algorithm>
#include <deque>
#include <utility>

#include "io/sinks/recording.hpp"

namespace framelane::io {
namespace {

/// A file for each spell of wanted frames. It begins and ends at cuts, so it has at least the time before and after
/// that was asked for, but for frames that the file before it has.
class SpellRecording final : public Recording {
 public:
  SpellRecording(Outlet& outlet, const Trigger& trigger, Context& context)
      : outlet_(outlet), trigger_(trigger), context_(context) {}

  void write(const Take& take) override {
    const Tags& tags = take.tags;
    if (tags.is_wanted) last_wanted_ = tags.time;
    if (clip_ && take.is_cut && tags.seconds(tags.time - last_wanted_) > trigger_.after) {
      std::exchange(clip_, nullptr)->finish(tags.sound.get());
    }
    if (clip_) return clip_->write(take);

    held_.push_back(take);
    const auto is_early_cut = [&](const Take& held) {
      return held.is_cut && tags.seconds(tags.time - held.tags.time) >= trigger_.before;
    };
    if (take.is_cut || tags.is_wanted) {
      const auto start = std::find_if(held_.rbegin(), held_.rend(), is_early_cut);
      if (start != held_.rend()) let_go(held_.rend() - start - 1);
    }
    if (!tags.is_wanted) return;
    clip_ = record_in_files(outlet_, context_, Origin::first_frame);
    for (; !held_.empty(); held_.pop_front()) {
      // Being held on purpose is no latency.
      held_.front().tags.arrival = tags.arrival;
      held_.front().tags.trail.ready = tags.trail.ready;
      clip_->write(held_.front());
    }
  }

  void finish(const Sound* rest) override {
    let_go(std::ssize(held_));
    if (clip_) clip_->finish(rest);
  }

 private:
  void let_go(std::ptrdiff_t frames) {
    outlet_.tally.leave_out(frames);
    held_.erase(held_.begin(), held_.begin() + frames);
  }

  Outlet& outlet_;
  const Trigger& trigger_;
  Context& context_;
  std::deque<Take> held_;
  std::int64_t last_wanted_ = 0;
  std::unique_ptr<Recording> clip_;
};

}  // namespace

std::unique_ptr<Recording> record_spells(Outlet& outlet, const Trigger& trigger, Context& context) {
  return std::make_unique<SpellRecording>(outlet, trigger, context);
}

}  // namespace framelane::io

#include "io/sinks/recording.hpp"

#include <future>
#include <utility>

#include "io/queue.hpp"
#include "io/sound.hpp"

namespace framelane::io {
namespace {

/// Seconds of any camera's stream, which ride out a disk that stalls.
constexpr QueueLimits detached_limits{WhenFull::drops_it, 256, std::size_t{64} << 20};

class Discarding final : public Recording {
 public:
  explicit Discarding(Outlet& outlet) : outlet_(outlet) {}

  void write(const Take& take) override { outlet_.discard(take.tags); }
  void finish(const Sound*) override {}

 private:
  Outlet& outlet_;
};

/// Writes on a thread of its own. After a frame that finds no room, all are dropped up to the next key frame.
class Detached final : public Recording {
 public:
  Detached(std::unique_ptr<Recording> recording, Tally& tally)
      : recording_(std::move(recording)),
        takes_(detached_limits, [&tally](const Tags& tags) { tally.drop(tags); }),
        writer_(std::async(std::launch::async, [this] { write_all(); })) {}

  ~Detached() override { takes_.close(); }

  void write(const Take& take) override {
    using Outcome = Queue<Take>::Outcome;
    if (needs_key_ && !take.is_key()) return takes_.pass_over(take);
    const Outcome outcome = takes_.push(take, take.packet->size);
    needs_key_ = outcome == Outcome::dropped;
    if (outcome == Outcome::closed) writer_.get();
  }

  void finish(const Sound* rest) override {
    if (rest != nullptr) rest_ = std::make_shared<Sound>(*rest);
    takes_.close();
    writer_.get();
  }

 private:
  void write_all() {
    fail_writes_without_signals();
    takes_.drain([&](const Take& take) { recording_->write(take); });
    recording_->finish(takes_.sound_left(rest_).get());
  }

  std::unique_ptr<Recording> recording_;
  Queue<Take> takes_;
  std::shared_ptr<const Sound> rest_;
  bool needs_key_ = false;
  /// Last, because destroying it waits for the thread.
  std::future<void> writer_;
};

std::unique_ptr<Recording> recording_for(Outlet& outlet, Context& context) {
  if (outlet.kind->place == Place::nowhere) return std::make_unique<Discarding>(outlet);
  auto recording = outlet.kind->place == Place::server ? publish(outlet, context)
                   : outlet.trigger                    ? record_spells(outlet, *outlet.trigger, context)
                                                       : record_in_files(outlet, context);
  if (outlet.path && (outlet.trigger || outlet.segment(context))) recording = keep_in_step(std::move(recording));
  if (!context.is_live()) return recording;
  return std::make_unique<Detached>(std::move(recording), outlet.tally);
}

}  // namespace

ffmpeg::Owned<AVPacket> Take::self_contained() const {
  const bool has_sets = is_key() && parameters->codec_id != AV_CODEC_ID_MJPEG;
  return ffmpeg::prefixed({parameters->extradata, has_sets ? static_cast<std::size_t>(parameters->extradata_size) : 0},
                          *packet);
}

Recordings::Recordings(std::span<Outlet* const> outlets, Context& context) {
  for (Outlet* outlet : outlets) recordings_.push_back(recording_for(*outlet, context));
}

template <class Work>
void Recordings::for_each(Work work) {
  for (std::unique_ptr<Recording>& recording : recordings_) {
    try {
      if (recording) work(*recording);
    } catch (const Error&) {
      if (!failure_) failure_ = std::current_exception();
      recording.reset();
    }
  }
}

void Recordings::write(const Take& take) {
  for_each([&](Recording& recording) { recording.write(take); });
}

void Recordings::finish(const Sound* rest) {
  for_each([&](Recording& recording) { recording.finish(rest); });
  recordings_.clear();
  if (failure_) std::rethrow_exception(failure_);
}

std::int64_t start_of_output(const Tags& first) { return first.time - (first.sound ? first.sound->lead : 0); }

}  // namespace framelane::io

#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "io/queue.hpp"
#include "runtime/compute.hpp"
#include "runtime/playback.hpp"

namespace framelane::runtime {

/// Computes each frame, and hands the results to a queue for each target.
///
/// With a file, a queue that is full holds everything up, so nothing is lost. With a live input it drops the frame, so
/// no output delays another. A preview's holds only the newest frame.
class Dispatcher {
 public:
  /// The arguments must outlive it.
  Dispatcher(const Setup& setup, Playback& playback, ComputeMeters& meters, const io::Context& context);

  /// Compiles, and for a live input also does all else that a first frame would.
  void warm_up(const io::Picture& sample);
  void rouse();
  /// False once an output has ended.
  [[nodiscard]] bool dispatch(const io::Picture& picture);
  /// Whether frames come faster than they are computed, so that a backlog would never shrink.
  [[nodiscard]] bool is_too_slow() const { return slow_frames_ >= 3; }
  /// Puts a prepared pipeline to work between two frames, and returns the old one. Any thread may call it.
  [[nodiscard]] Pipeline exchange(Pipeline pipeline);
  /// Computes the previews' frame again if no other is coming.
  void refresh_previews();

  [[nodiscard]] io::Queue<Delivery>& queue(std::size_t target) { return queues_[target]; }
  /// Counts the frames that have been computed. It is the caller's to count those that were passed over.
  [[nodiscard]] io::Tally& tally() { return tally_; }
  [[nodiscard]] const io::Tally& tally() const { return tally_; }

 private:
  /// The input of the frame that the previews have.
  struct Shown {
    io::Picture picture;
    /// As it was after that frame, if the pipeline has gone on to others.
    std::optional<History> history{};
  };

  [[nodiscard]] bool is_preview(std::size_t target) const { return targets_[target].kind().is_preview(); }
  void show(std::vector<Delivery>& deliveries);
  void show_again(Shown& shown);

  const std::vector<Target>& targets_;
  Playback& playback_;
  bool is_live_;
  bool has_previews_ = false;
  io::Tally tally_;
  int slow_frames_ = 0;

  std::mutex mutex_;
  Compute compute_;
  std::optional<Shown> shown_;
  std::deque<io::Queue<Delivery>> queues_;
};

}  // namespace framelane::runtime

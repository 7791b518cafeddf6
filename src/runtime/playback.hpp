#pragma once

#include <atomic>

#include "runtime/pace.hpp"

namespace framelane::runtime {

/// Pausing and stepping. Any thread may steer it, and one lets the frames through.
class Playback {
 public:
  enum class Speed : std::uint8_t { full, own_rate, still };

  Playback(Speed speed, const io::Context& context) : speed_(speed), context_(context), pace_(context) {}

  void pause(bool paused) { state_ = paused ? State::paused : State::playing; }
  void step() { state_ = State::stepping; }
  [[nodiscard]] bool is_paused() const { return state_ != State::playing || speed_ == Speed::still; }
  [[nodiscard]] Speed speed() const { return speed_; }

  /// Whether the next frame is to be shown, which uses up a step.
  [[nodiscard]] bool lets_through() {
    State seen = State::stepping;
    return state_.compare_exchange_strong(seen, State::paused) || seen == State::playing;
  }

  /// For an input that can wait: returns when it is this frame's turn, or the run has been stopped.
  void wait_for_turn(io::Tags& frame) {
    while (!context_.stopped() && !lets_through()) idle();
    if (speed_ != Speed::own_rate) return;
    pace_.wait_for(frame);
    frame.arrive();
  }

  /// Keeps the last frame up for as long as it is paused.
  void wait_at_end() {
    while (!context_.stopped() && is_paused()) idle();
  }

 private:
  enum class State : std::uint8_t { playing, paused, stepping };

  void idle() {
    context_.sleep(Seconds(0.01));
    pace_.restart();
  }

  Speed speed_;
  const io::Context& context_;
  Pace pace_;
  std::atomic<State> state_ = State::playing;
};

}  // namespace framelane::runtime

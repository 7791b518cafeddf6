#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "framelane/frame.hpp"
#include "framelane/jpeg.hpp"
#include "framelane/measurements.hpp"

namespace framelane::io {

struct Coded;
struct Sound;

using Clock = std::chrono::steady_clock;

struct Ratio {
  int numerator = 1;
  int denominator = 1;

  [[nodiscard]] double value() const { return static_cast<double>(numerator) / denominator; }
  [[nodiscard]] Ratio inverse() const { return {denominator, numerator}; }
};

struct Span {
  Clock::time_point began;
  Clock::time_point ended;

  [[nodiscard]] static Span since(Clock::time_point began) { return {began, Clock::now()}; }
  [[nodiscard]] std::chrono::duration<double> length() const { return ended - began; }
};

/// How far a frame has come through a run's stages.
struct Trail {
  /// A point in a trace, whose rows count from 1.
  struct Place {
    int row = 0;
    Clock::time_point time{};
  };

  /// When the last stage ended, and where its slice is.
  Clock::time_point ready{};
  Place place{};
};

/// What is known of a frame but not used to compute with it. It passes from the source to the sinks.
struct Tags {
  /// The frame's place in the input, from 0.
  std::int64_t index = 0;
  /// In ticks. It rises from each frame to the next.
  std::int64_t time = 0;
  /// Seconds.
  Ratio tick{};
  /// The nominal frames a second.
  Ratio rate{};
  /// A pixel's width over its height.
  Ratio aspect{};
  /// The code points of ITU-T H.273, in which 2 is unspecified.
  int primaries = 2;
  int transfer = 2;
  /// Whether sound goes with the frames in the input.
  bool has_audio = false;
  /// The ticks that were added to the file's own timestamp to keep `time` rising.
  std::int64_t shift = 0;
  /// The sound since the frame before, if an output takes it.
  std::shared_ptr<const Sound> sound{};
  /// When it reached this program, from which latency counts. A camera's source sets it, and otherwise its reader.
  Clock::time_point arrival{};
  Trail trail{};
  /// The driver's earlier time for it, if that is on the same clock.
  std::optional<Clock::time_point> captured{};
  /// When it was taken or, in a file, would have been if that had begun with the run. It rises.
  std::chrono::system_clock::time_point date{};
  /// How often the camera had been reopened before it.
  int reconnections = 0;
  /// Whether it is an earlier frame, computed again with new parameters.
  bool is_repeat = false;
  /// False if the run has a trigger, and its list is empty on this frame.
  bool is_wanted = true;

  /// Starts its latency afresh.
  void arrive(Clock::time_point when = Clock::now()) { arrival = trail.ready = when; }
  /// The nominal ticks from one frame to the next.
  [[nodiscard]] std::int64_t duration() const;
  [[nodiscard]] std::chrono::duration<double> seconds(std::int64_t ticks) const {
    return std::chrono::duration<double>(static_cast<double>(ticks) * tick.value());
  }
};

struct Picture {
  Frame frame;
  Tags tags;
  /// For a sink that takes JPEG. The frame then has a type but no pixels.
  std::shared_ptr<Jpeg> jpeg{};
  /// Only from a live input that is compressed.
  std::shared_ptr<const Coded> coded{};
  /// For a sink that takes a list. The frame is then as for JPEG.
  std::shared_ptr<Measurements> measurements{};
};

/// The sound of a dropped frame and of the next, either of which may be null. It keeps only the last minute or so.
[[nodiscard]] std::shared_ptr<const Sound> joined(std::shared_ptr<const Sound> earlier,
                                                  std::shared_ptr<const Sound> later);
/// The simplest fraction that is close to a positive number: 30000/1001 for 29.97003.
[[nodiscard]] Ratio to_ratio(double value);
/// The first tick that is not before this time, which may be rounded and may be vast.
[[nodiscard]] std::int64_t ticks_until(double seconds, Ratio tick);
/// The tags of frames that follow each other evenly, at `fps` or else 30 a second.
[[nodiscard]] Tags even_tags(std::int64_t index, std::optional<double> fps);

}  // namespace framelane::io

#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "framelane/run.hpp"
#include "io/soundtrack.hpp"
#include "io/source.hpp"

namespace framelane::runtime {

/// An input's frames, with indices and times counting on when it is opened again: for each lap of a loop, and whenever
/// a camera has been lost.
class Laps {
 public:
  /// Opens it. The arguments must outlive it.
  Laps(Input input, const Selection& selection, io::Soundtrack& soundtrack, io::Context& context);

  [[nodiscard]] const io::SourceInfo& info() const { return info_; }
  /// These are as in Source.
  void decode_on(int gpu);
  void start();
  void skip_to(std::int64_t index, std::int64_t time);
  [[nodiscard]] std::optional<io::Picture> next(io::FramePool& frames);
  [[nodiscard]] std::string damage() const;
  [[nodiscard]] std::string decoder() const { return source_ ? source_->decoder() : decoder_; }

  /// Whether frames may come from NVDEC, whose formats stand for planar ones.
  [[nodiscard]] bool uses_nvdec() const { return gpu_.has_value(); }
  /// One more than the last frame's index.
  [[nodiscard]] std::int64_t frames_read() const { return read_; }

  /// Any thread may ask for these. The drops are the camera's own.
  [[nodiscard]] Drops drops() const { return {.missed = missed_, .incomplete = incomplete_}; }
  [[nodiscard]] int reconnections() const { return reconnections_; }
  void forget_drops() { missed_ = incomplete_ = 0; }

 private:
  [[nodiscard]] std::optional<io::Picture> next_of_file(io::FramePool& frames);
  [[nodiscard]] io::Picture next_of_camera(io::FramePool& frames);
  void reopen();
  void resume_at(const io::Tags& first);
  std::int64_t count_incomplete();

  Input input_;
  const Selection& selection_;
  io::Soundtrack& soundtrack_;
  io::Context& context_;
  bool is_camera_;
  std::unique_ptr<io::Source> source_;
  io::SourceInfo info_;
  std::optional<int> gpu_;
  std::string decoder_;

  std::int64_t read_ = 0;
  std::int64_t first_time_ = 0;
  std::int64_t end_time_ = 0;
  io::Clock::time_point last_arrival_;
  /// What is added to the indices and times of this lap.
  std::int64_t lap_index_ = 0;
  std::int64_t lap_time_ = 0;

  bool is_lost_ = false;
  std::int64_t incomplete_in_lap_ = 0;
  std::atomic<std::int64_t> missed_ = 0;
  std::atomic<std::int64_t> incomplete_ = 0;
  std::atomic<int> reconnections_ = 0;
};

}  // namespace framelane::runtime

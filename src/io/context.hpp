#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "framelane/error.hpp"
#include "io/listing.hpp"

namespace framelane::io {

/// Thrown out of a read or a write that was waiting when the run was stopped.
class Stopped : public Error {
 public:
  Stopped() : Error("stopped while waiting for input") {}
};

class AudioListener;

/// What the source and the sinks of one run share. Any thread may use it.
class Context {
 public:
  explicit Context(int threads, bool live = false, std::optional<Seconds> segment = {})
      : threads_(threads), live_(live), segment_(segment) {}

  /// For each codec. Zero means one for each core.
  [[nodiscard]] int threads() const { return threads_; }
  /// The threads, with zero spelt out.
  [[nodiscard]] int cores() const;
  /// Whether frames come in real time, so that they are not to be held back and the run may end at any moment.
  [[nodiscard]] bool is_live() const { return live_; }
  /// How often a video output starts a new file.
  [[nodiscard]] std::optional<Seconds> segment() const { return segment_; }

  /// Null if no output wants sound. Set it before the input is opened, which it must outlive.
  [[nodiscard]] AudioListener* audio_listener() const { return audio_listener_; }
  void set_audio_listener(AudioListener* listener) { audio_listener_ = listener; }

  void stop() { stopped_ = true; }
  [[nodiscard]] bool stopped() const { return stopped_; }
  /// Returns early once it is stopped.
  void sleep(Seconds length) const;

  /// Null for an input that is one file. It is made once, so that files written meanwhile never join it.
  [[nodiscard]] const Listing* listing(const Input& input);

  /// Tells a decoder's work from its wait for the bytes: how long demuxers have taken to read so far.
  [[nodiscard]] Seconds reading_time() const { return Seconds(reading_seconds_); }
  void add_reading_time(Seconds time) const { reading_seconds_ += time.count(); }

  /// Tells the user something, once however often it is said. There is room for some hundreds.
  void note(const std::string& sentence);
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  int threads_;
  bool live_;
  std::optional<Seconds> segment_;
  AudioListener* audio_listener_ = nullptr;
  std::atomic<bool> stopped_ = false;
  mutable std::atomic<double> reading_seconds_ = 0;
  mutable std::mutex mutex_;
  std::vector<std::string> notes_;
  std::map<std::string, std::optional<Listing>> listings_;
};

/// What makes a note about a second or later outage a new one. Empty for the first.
[[nodiscard]] std::string which_time(int outage);

}  // namespace framelane::io

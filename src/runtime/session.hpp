#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>

#include "preview/preview.hpp"
#include "runtime/dispatcher.hpp"
#include "runtime/timesheet.hpp"
#include "runtime/tuner.hpp"

namespace framelane::runtime {

/// One run: reader -> queue -> dispatcher -> a queue for each target -> sinks, each on a thread of its own.
///
/// A thread that ends, for whatever reason, closes the queues on both its sides. The threads before it then find no
/// room and end too, and those after it finish the frames that they were given. So nothing is left waiting.
class Session final : public preview::Remote {
 public:
  /// Opens the input. The arguments must outlive it.
  Session(const Job& job, io::Context& context);

  /// Computes on this thread, and returns when all the others have ended. Any thread may call the rest meanwhile.
  [[nodiscard]] Report execute();

  [[nodiscard]] Progress progress() const override;
  [[nodiscard]] std::shared_ptr<const preview::Tuning> tuning() override { return tuner_.tuning(); }
  void set(std::string_view setting, std::string_view value) override { tuner_.set(setting, value); }
  [[nodiscard]] bool is_paused() const override { return playback_.is_paused(); }
  void pause(bool paused) override { playback_.pause(paused); }
  void step() override { playback_.step(); }
  void stop() override { context_.stop(); }
  void fail(std::exception_ptr failure) override;

 private:
  void pump(const preview::Previews& previews);
  void compute();
  void anticipate(const io::Tags& last);
  void read();
  void write(std::size_t target, const preview::Previews& previews);
  [[nodiscard]] std::shared_ptr<const io::Sound> last_sound() const;
  void end_start_up();
  [[nodiscard]] Report report(bool cut_short) const;
  [[nodiscard]] Report conclude();
  template <class Work>
  bool guard(Work work);

  io::Context& context_;
  io::Clock::time_point created_ = io::Clock::now();
  Setup setup_;
  /// What each outlet takes, without any figures.
  std::vector<OutputReport> outputs_;
  std::optional<std::int64_t> total_;
  /// Of the pipeline at work. At the end the files that it read may have gone.
  std::atomic<int> kernels_;
  Timesheet timesheet_;
  Playback playback_;
  Dispatcher dispatcher_;
  io::Queue<io::Picture> pictures_;
  std::atomic<bool> stopped_ = false;

  mutable std::mutex mutex_;
  std::optional<io::Clock::time_point> started_;
  std::shared_ptr<const io::Sound> last_sound_;
  std::exception_ptr failure_;

  Tuner tuner_;
};

}  // namespace framelane::runtime

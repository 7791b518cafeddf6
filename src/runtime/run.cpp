#include "framelane/run.hpp"

#include <fmt/format.h>

#include <atomic>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include "runtime/compute.hpp"
#include "runtime/pace.hpp"
#include "runtime/queue.hpp"
#include "runtime/setup.hpp"

namespace framelane {
namespace runtime {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds watch_interval{25};

/// The shape of each output's pixels, worked out again only when the input changes.
class Aspects {
 public:
  explicit Aspects(const Setup& setup) : pipeline_(setup.make_pipeline()) {}

  const std::vector<double>& of_outputs(const io::Picture& picture) {
    const std::pair input{picture.frame.type(), picture.tags.aspect.value()};
    if (std::exchange(input_, input) != input) outputs_ = pipeline_.output_aspects(input.first, input.second);
    return outputs_;
  }

 private:
  Pipeline pipeline_;
  std::pair<FrameType, double> input_;
  std::vector<double> outputs_;
};

/// One run: reader -> queue -> compute -> a queue for each sink -> sinks, each on a thread of its own.
///
/// A thread that ends, for whatever reason, closes the queues on both its sides. The threads before it then find no
/// room and end too, and those after it finish the frames that they were given. So nothing is left waiting.
class Run {
 public:
  explicit Run(const Job& job) : job_(job), context_(job.threads, job.input.live) {}

  /// The other two may be called from any thread meanwhile.
  Report execute() {
    Setup setup(job_, Setup::Purpose::run, context_);
    Reader& reader = setup.reader();
    if (setup.device().kind == Device::Kind::cuda) reader.pin_frames(setup.device().index);
    {
      const std::scoped_lock lock(mutex_);
      lanes_.resize(setup.targets().size());
      total_ = reader.expected_frames();
    }
    pump(setup);

    const bool cut_short = stopped_ && !reader.is_open_ended();
    for (io::OutputPath* path : setup.paths()) {
      if (!failure_ && !cut_short) guard([&] { path->commit(); });
    }
    const std::vector<std::string> partials = describe_partials(setup);
    if (failure_) throw_failure(partials);
    for (const std::string& partial : partials) context_.note(partial);
    return report(setup, cut_short);
  }

  void stop() { context_.stop(); }

  [[nodiscard]] Progress progress() const {
    const std::scoped_lock lock(mutex_);
    if (lanes_.empty()) return {};
    std::int64_t frames = lanes_.front().frames;
    for (const Lane& lane : lanes_) frames = std::min<std::int64_t>(frames, lane.frames);
    return {frames, total_, started_ ? Clock::now() - *started_ : Seconds{}};
  }

 private:
  struct Delivery {
    std::shared_ptr<const Result> result;
    /// Of this output's pixels.
    io::Ratio aspect;
  };

  struct Lane {
    Queue<Delivery> results;
    std::atomic<std::int64_t> frames = 0;
  };

  /// Computes on this thread, and returns when all the others have ended.
  void pump(Setup& setup) {
    Compute compute(setup);
    Aspects aspects(setup);
    std::vector<std::jthread> threads;
    guard([&] {
      threads.emplace_back([&] { read(setup.reader()); });
      for (std::size_t i = 0; i < lanes_.size(); ++i) threads.emplace_back([&, i] { write(setup.targets()[i], i); });
      while (std::optional<io::Picture> picture = pictures_.pop()) {
        const std::vector<double>& shapes = aspects.of_outputs(*picture);
        const std::shared_ptr<const Result> result = compute(std::move(*picture));
        if (!started_) {
          const std::scoped_lock lock(mutex_);
          started_ = Clock::now();
        }
        for (std::size_t i = 0; i < lanes_.size(); ++i) {
          if (!lanes_[i].results.push({result, io::to_ratio(shapes[i])}, result->bytes)) return;
        }
      }
    });
    pictures_.close();
    for (Lane& lane : lanes_) lane.results.close();
  }

  void read(Reader& reader) {
    guard([&] {
      const Pace pace(reader.first_tags(), context_);
      while (std::optional<io::Picture> picture = reader.next()) {
        if (context_.is_live() && !reader.info().is_stream) pace.wait_for(picture->tags);
        const std::size_t bytes = packed_bytes(picture->frame.type());
        if (!pictures_.push(std::move(*picture), bytes)) return;
      }
    });
    guard([&] {
      std::shared_ptr<const io::Sound> sound = reader.last_sound();
      const std::scoped_lock lock(mutex_);
      last_sound_ = std::move(sound);
    });
    pictures_.close();
  }

  void write(const Target& target, std::size_t output) {
    Lane& lane = lanes_[output];
    io::fail_writes_without_signals();
    guard([&] {
      const std::unique_ptr<io::Sink> sink = target.make_sink(context_);
      while (const std::optional<Delivery> next = lane.results.pop()) {
        const Result& result = *next->result;
        if (!guard([&] { result.wait(); })) break;  // The frames before a GPU's failure still make a valid file.
        // An encoder's surface has an owner of its own, and must not keep the result's other buffers busy.
        const Frame& frame = result.outputs[output];
        io::Picture picture{frame.view().memory == Memory::device ? frame : Frame(frame, next->result), result.tags};
        picture.tags.aspect = next->aspect;
        if (target.is_jpeg) picture.jpeg = {next->result, result.jpegs[output].get()};
        if (sink) sink->write(picture);
        ++lane.frames;
      }
      if (!sink) return;
      if (const std::shared_ptr<const io::Sound> sound = last_sound()) sink->write_sound(*sound);
      sink->finish();
    });
    lane.results.close();
  }

  [[nodiscard]] std::shared_ptr<const io::Sound> last_sound() const {
    const std::scoped_lock lock(mutex_);
    return last_sound_;
  }

  Report report(Setup& setup, bool cut_short) const {
    const Progress end = progress();
    Report report{.device = setup.device(),
                  .frames = end.frames,
                  .start_up = started_.value_or(Clock::now()) - created_,
                  .elapsed = end.elapsed,
                  .decoder = setup.reader().decoder(),
                  .input = setup.reader().first_type(),
                  .cut_short = cut_short,
                  .notes = context_.notes()};
    const std::vector<FrameType> types = setup.make_pipeline().output_types(report.input);
    for (const std::size_t index : setup.target_of_output()) {
      const Target& target = setup.targets()[index];
      report.outputs.push_back(types[index]);
      report.encoders.push_back(target.encoder_summary(setup.device()));
    }
    return report;
  }

  /// Keeps the first failure, and wakes a reader that is waiting for input. Returns whether the work ended normally.
  template <class Work>
  bool guard(Work work) {
    try {
      work();
      return true;
    } catch (const io::Stopped&) {
      stopped_ = true;
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      context_.stop();
    }
    return false;
  }

  static std::vector<std::string> describe_partials(const Setup& setup) {
    std::vector<std::string> sentences;
    for (const io::OutputPath* path : setup.paths()) {
      if (const auto partial = path->uncommitted()) {
        sentences.push_back(fmt::format("the old file is kept, and the new one is {}", partial->string()));
      }
    }
    return sentences;
  }

  [[noreturn]] void throw_failure(const std::vector<std::string>& partials) const {
    const auto in_full = [&](const char* cause) {
      return partials.empty() ? cause : fmt::format("{}\n{}", cause, fmt::join(partials, "\n"));
    };
    try {
      std::rethrow_exception(failure_);
    } catch (const UsageError& error) {
      throw UsageError(in_full(error.what()));
    } catch (const std::bad_alloc&) {
      throw Error(in_full("out of memory"));
    } catch (const std::exception& error) {
      throw Error(in_full(error.what()));
    }
  }

  const Job& job_;
  io::Context context_;
  Queue<io::Picture> pictures_;
  std::atomic<bool> stopped_ = false;

  mutable std::mutex mutex_;
  std::deque<Lane> lanes_;
  std::optional<std::int64_t> total_;
  Clock::time_point created_ = Clock::now();
  std::optional<Clock::time_point> started_;
  std::shared_ptr<const io::Sound> last_sound_;
  std::exception_ptr failure_;
};

}  // namespace
}  // namespace runtime

Report run(const Job& job, const Watcher& watcher) {
  runtime::Run run(job);
  std::future<Report> report = std::async(std::launch::async, [&] { return run.execute(); });
  try {
    while (report.wait_for(runtime::watch_interval) != std::future_status::ready) {
      if (watcher && !watcher(run.progress())) run.stop();
    }
  } catch (...) {
    run.stop();  // The future's destructor waits for the run.
    throw;
  }
  return report.get();
}

}  // namespace framelane

#include "framelane/run.hpp"

#include <fmt/format.h>

#include <atomic>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "runtime/compute.hpp"
#include "runtime/queue.hpp"
#include "runtime/setup.hpp"

namespace framelane {
namespace runtime {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds watch_interval{25};

/// One run: reader -> queue -> compute -> a queue for each sink -> sinks, each on a thread of its own.
///
/// A thread that ends, for whatever reason, closes the queues on both its sides. The threads before it then find no
/// room and end too, and those after it finish the frames that they were given. So nothing is left waiting.
class Run {
 public:
  explicit Run(const Job& job) : job_(job), context_(job.threads) {}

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
    for (const Target& target : setup.targets()) {
      if (!target.is_null() && !failure_ && !cut_short) guard([&] { target.path->commit(); });
    }
    const std::vector<std::string> partials = describe_partials(setup);
    if (failure_) throw_failure(partials);
    for (const std::string& partial : partials) context_.note(partial);
    const Progress end = progress();
    return {.device = setup.device(),
            .frames = end.frames,
            .start_up = started_.value_or(Clock::now()) - created_,
            .elapsed = end.elapsed,
            .decoder = reader.decoder(),
            .input = reader.first_type(),
            .outputs = setup.make_pipeline().output_types(reader.first_type()),
            .cut_short = cut_short,
            .notes = context_.notes()};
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
  struct Lane {
    Queue<std::shared_ptr<const Result>> results;
    std::atomic<std::int64_t> frames = 0;
  };

  /// Computes on this thread, and returns when all the others have ended.
  void pump(Setup& setup) {
    Compute compute(setup);
    std::vector<std::jthread> threads;
    guard([&] {
      threads.emplace_back([&] { read(setup.reader()); });
      for (std::size_t i = 0; i < lanes_.size(); ++i) threads.emplace_back([&, i] { write(setup.targets()[i], i); });
      while (std::optional<io::Picture> picture = pictures_.pop()) {
        const std::shared_ptr<const Result> result = compute(std::move(*picture));
        if (!started_) {
          const std::scoped_lock lock(mutex_);
          started_ = Clock::now();
        }
        for (Lane& lane : lanes_) {
          if (!lane.results.push(result, result->bytes)) return;
        }
      }
    });
    pictures_.close();
    for (Lane& lane : lanes_) lane.results.close();
  }

  void read(Reader& reader) {
    guard([&] {
      while (std::optional<io::Picture> picture = reader.next()) {
        const std::size_t bytes = packed_bytes(picture->frame.type());
        if (!pictures_.push(std::move(*picture), bytes)) return;
      }
    });
    pictures_.close();
  }

  void write(const Target& target, std::size_t output) {
    Lane& lane = lanes_[output];
    io::fail_writes_without_signals();
    guard([&] {
      const std::unique_ptr<io::Sink> sink = target.is_null() ? nullptr : target.kind->make(*target.path, context_);
      while (const std::optional<std::shared_ptr<const Result>> next = lane.results.pop()) {
        const Result& result = **next;
        if (!guard([&] { result.wait(); })) break;  // The frames before a GPU's failure still make a valid file.
        if (sink) sink->write({Frame(result.outputs[output], *next), result.tags});
        ++lane.frames;
      }
      if (sink) sink->finish();
    });
    lane.results.close();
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
    for (const Target& target : setup.targets()) {
      if (const auto partial = target.is_null() ? std::nullopt : target.path->uncommitted()) {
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

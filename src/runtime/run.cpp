#include "framelane/run.hpp"

#include <condition_variable>
#include <future>
#include <mutex>

#include "runtime/session.hpp"

namespace framelane {

class Run::Impl {
 public:
  explicit Impl(Job job)
      : job_(std::move(job)),
        context(job_.threads, io::is_live(job_.input), job_.segment),
        report(std::async(std::launch::async, [this] { return execute(); })) {}

  /// Does the work with the session, unless the run has ended. It first waits for the input to be opened.
  template <class Work>
  void steer(Work work) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return session_ != nullptr || has_ended_; });
    if (session_ != nullptr) work(*session_);
  }

  [[nodiscard]] Progress progress() {
    const std::scoped_lock lock(mutex_);
    return session_ != nullptr ? session_->progress() : last_;
  }

 private:
  Report execute() {
    std::optional<runtime::Session> session;
    // Goes first, however this ends.
    const std::shared_ptr<void> withdrawal(nullptr, [this](void*) { offer(nullptr); });
    try {
      offer(&session.emplace(job_, context));
    } catch (const io::Stopped&) {
      if (!context.is_live()) throw;
      return {};
    }
    return session->execute();
  }

  void offer(runtime::Session* session) {
    const std::scoped_lock lock(mutex_);
    if (session_ != nullptr) last_ = session_->progress();
    session_ = session;
    has_ended_ = session == nullptr;
    changed_.notify_all();
  }

  Job job_;
  std::mutex mutex_;
  std::condition_variable changed_;
  runtime::Session* session_ = nullptr;
  bool has_ended_ = false;
  Progress last_;

 public:
  io::Context context;
  /// Last, because destroying it waits for the run.
  std::shared_future<Report> report;
};

Run::Run(Job job) : impl_(std::make_unique<Impl>(std::move(job))) {}

Run::~Run() { stop(); }

Progress Run::progress() const { return impl_->progress(); }

void Run::set(std::string_view setting, std::string_view value) {
  impl_->steer([&](runtime::Session& session) { session.set(setting, value); });
}

void Run::pause(bool paused) {
  impl_->steer([&](runtime::Session& session) { session.pause(paused); });
}

void Run::step() {
  impl_->steer([](runtime::Session& session) { session.step(); });
}

void Run::stop() { impl_->context.stop(); }

bool Run::wait_for(Seconds most) const { return impl_->report.wait_for(most) == std::future_status::ready; }

Report Run::finish() const { return impl_->report.get(); }

Report run(const Job& job, const Watcher& watcher) {
  constexpr Seconds watch_interval{0.025};
  Run running(job);
  while (watcher && !running.wait_for(watch_interval)) {
    if (!watcher(running.progress())) running.stop();
  }
  return running.finish();
}

}  // namespace framelane

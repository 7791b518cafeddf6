#include "terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <tuple>

namespace framelane::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view wipe_line = "\r\x1b[K";
constexpr Seconds redraw_interval{0.2};

std::atomic<Clock::time_point> first_interrupt{};

void on_interrupt(int signal) {
  Clock::time_point first{};
  if (first_interrupt.compare_exchange_strong(first, Clock::now())) return;
  // Supervisors such as `timeout` send one request twice: to the process, and to its group.
  if (Clock::now() - first < std::chrono::seconds(1)) return;
  std::ignore = std::signal(signal, SIG_DFL);
  std::ignore = std::raise(signal);
}

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::ignore = std::signal(signal, on_interrupt);
}

bool interrupted() { return first_interrupt.load() != Clock::time_point{}; }

void say(std::string_view text) { std::ignore = std::fwrite(text.data(), 1, text.size(), stderr); }

ProgressLine::ProgressLine() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressLine::~ProgressLine() {
  if (shown_at_ > Seconds{}) say(wipe_line);
}

void ProgressLine::show(const Progress& progress) {
  if (!on_terminal_ || progress.elapsed < shown_at_ + redraw_interval) return;
  shown_at_ = progress.elapsed;
  const bool has_total = progress.total && progress.frames <= *progress.total;
  say(fmt::format("{}frame {}{}, {:.0f} fps{}", wipe_line, progress.frames,
                  has_total ? fmt::format(" of {}", *progress.total) : "",
                  static_cast<double>(progress.frames) / progress.elapsed.count(), interrupted() ? ", finishing" : ""));
}

}  // namespace framelane::cli

#include "terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <tuple>
#include <utility>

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

void ProgressLine::wipe() {
  if (std::exchange(is_shown_, false)) say(wipe_line);
}

void ProgressLine::say_new_notes(const Progress& progress) {
  for (; notes_said_ < progress.notes.size(); ++notes_said_) {
    wipe();
    say(fmt::format("note: {}\n", progress.notes[notes_said_]));
  }
}

void ProgressLine::show(const Progress& progress) {
  say_new_notes(progress);
  if (!on_terminal_ || progress.elapsed < shown_at_ + redraw_interval) return;
  shown_at_ = progress.elapsed;
  is_shown_ = true;
  const bool has_total = progress.total && progress.frames <= *progress.total;
  const std::int64_t dropped = progress.is_live ? progress.outputs.front().dropped.total() : 0;
  say(fmt::format("{}frame {}{}, {:.0f} fps{}{}", wipe_line, progress.frames,
                  has_total ? fmt::format(" of {}", *progress.total) : "",
                  static_cast<double>(progress.frames) / progress.elapsed.count(),
                  dropped > 0 ? fmt::format(", {} dropped", dropped) : "", interrupted() ? ", finishing" : ""));
}

}  // namespace framelane::cli

#include "table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "framelane/error.hpp"
#include "timing.hpp"

namespace framelane::bench {
namespace {

constexpr const char* columns = "{:<69} {:>9} {:>9} {:>6} {:<11} {:>7} {:>7} {:>13}  {:<6} {}\n";
/// The share of the floor's speed that counts as near it.
constexpr double near_floor = 0.8;

struct Row {
  /// Zero if either side has no time.
  double ratio = 0;
  bool misses_bar = false;
  bool failed = false;
  std::string text{};
};

std::string cross_check(const Rig& rig, const Case& job, const Scene& scene, const Times& ours) {
  const Timing timing = time_pipeline(job.pipeline, rig.options(), scene.frames(job.input));
  const auto beside = [](Seconds time, double us) {
    return fmt::format("{} ({:+.0f}%)", name(time), 1e8 * time.count() / us - 100);
  };
  return fmt::format("    framelane bench: {}{}\n", beside(timing.frame, ours.frame),
                     rig.is_gpu() ? ", call " + beside(timing.call, ours.call) : "");
}

Row row_of(const Rig& rig, const Case& job, const Scene& scene, TableOptions options) {
  Measurement measured;
  try {
    measured = measure(rig, job, scene);
  } catch (const std::exception& error) {
    measured.faults.emplace_back(error.what());
  }
  const double ours = measured.framelane.frame;
  const Bar bar = rig.is_gpu() ? job.on_gpu : job.on_cpu;
  Row row{.ratio = ours > 0 ? measured.peer.frame / ours : 0, .failed = !measured.faults.empty()};
  const bool has_bar = row.ratio > 0 && bar.ratio > 0;
  row.misses_bar = has_bar && row.ratio < bar.ratio && !(bar.or_near_floor && measured.floor >= near_floor * ours);

  const auto time = [](double us) { return us > 0 ? fmt::format("{:.1f}", us) : "-"; };
  row.text = fmt::format(columns, label(job), time(ours), time(measured.peer.frame),
                         row.ratio > 0 ? fmt::format("{:.2f}", row.ratio) : "-",
                         has_bar ? fmt::format("{:.2g}x {}", bar.ratio, row.misses_bar ? "MISSED" : "met") : "",
                         time(measured.floor), measured.kernels,
                         rig.is_gpu() ? time(measured.framelane.call) + " / " + time(measured.peer.call) : "",
                         row.failed ? "FAILED" : "ok", measured.way);
  for (const std::string& fault : measured.faults) row.text += fmt::format("    {}\n", fault);
  if (options.cross_check && ours > 0) row.text += cross_check(rig, job, scene, measured.framelane);
  return row;
}

void print_sorted(std::vector<Row> rows) {
  std::ranges::stable_sort(rows, {}, &Row::ratio);
  std::vector<double> ratios;
  for (const Row& row : rows) {
    fmt::print("{}", row.text);
    if (row.ratio > 0) ratios.push_back(row.ratio);
  }
  fmt::print("{} cases, {} with a peer. The median ratio is {:.2f}. {} miss their bar, and {} fail their check.\n",
             rows.size(), ratios.size(), ratios.empty() ? 0 : median(ratios),
             std::ranges::count(rows, true, &Row::misses_bar), std::ranges::count(rows, true, &Row::failed));
}

}  // namespace

bool print_table(const Rig& rig, std::span<const Case> jobs, const Scene& scene, TableOptions options) {
  if (jobs.empty()) return true;
  fmt::print("\n{}. A copy moves {:.0f} GB/s. Microseconds a frame, on {}.\n", rig.description(),
             rig.bandwidth() / 1000, scene.description());
  fmt::print(columns, "case", "framelane", "peer", "ratio", "bar", "floor", rig.is_gpu() ? "kernels" : "passes",
             rig.is_gpu() ? "call and wait" : "", "check", "the peer's fastest way");
  std::vector<Row> rows;
  for (const Case& job : jobs) {
    fmt::print(options.sorted ? stderr : stdout, "{}", rows.emplace_back(row_of(rig, job, scene, options)).text);
    if (std::fflush(stdout) != 0) throw Error("cannot write the table");
  }
  if (options.sorted) print_sorted(rows);
  return std::ranges::none_of(rows, &Row::failed);
}

}  // namespace framelane::bench

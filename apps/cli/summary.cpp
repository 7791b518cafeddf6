#include "summary.hpp"

#include <fmt/format.h>

namespace framelane::cli {
namespace {

std::string counted(std::int64_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string headline(const Report& report) {
  std::vector<std::string> outputs;
  for (const OutputReport& output : report.outputs) {
    outputs.push_back(name(output.type) + (output.encoder.empty() ? "" : " as " + output.encoder));
  }
  const double seconds = report.elapsed.count();
  // The clock starts when the first frame arrives, so a live input has one interval fewer than frames.
  const std::string speed = report.frames <= 1
                                ? ""
                                : fmt::format(" in {:.2f} s, {:.1f} fps", seconds,
                                              static_cast<double>(report.frames - (report.is_live ? 1 : 0)) / seconds);
  const std::string decoder = report.decoder.empty() ? "" : fmt::format(" (decoded by {})", report.decoder);
  return fmt::format("{}{}{} on {}: {}{} -> {}; start-up took {:.2f} s; limited by {}\n",
                     report.cut_short ? "stopped early after " : "", counted(report.frames, "frame"), speed,
                     name(report.device), name(report.input), decoder, fmt::join(outputs, ", "),
                     report.start_up.count(), report.limited_by);
}

std::string describe(const Latency& latency, std::string_view event) {
  if (latency.max == Seconds{}) return "";
  return fmt::format(", {}after {:.3f} ms (p99 {:.3f}, max {:.3f})", event, latency.p50.count() * 1e3,
                     latency.p99.count() * 1e3, latency.max.count() * 1e3);
}

std::string describe(const Drops& drops) {
  std::vector<std::string> causes;
  for (const auto& [count, cause] : {std::pair{drops.missed, "missed by the camera"},
                                     {drops.incomplete, "incomplete"},
                                     {drops.compute, "by the pipeline"},
                                     {drops.output, "by the output"}}) {
    if (count > 0) causes.push_back(fmt::format("{} {}", count, cause));
  }
  return causes.empty() ? "0 dropped" : fmt::format("{} dropped ({})", drops.total(), fmt::join(causes, ", "));
}

std::string output_figures(const Report& report) {
  std::string text = fmt::format("  {} in", counted(report.frames_in, "frame"));
  if (report.reconnections > 0) text += ", " + counted(report.reconnections, "reconnection");
  text += describe(report.computed.value_or(Latency{}), "computed ") + "\n";
  for (const OutputReport& output : report.outputs) {
    text += fmt::format("  {}: {}, {}{}\n", output.name, counted(output.frames, "frame"), describe(output.dropped),
                        describe(output.latency, ""));
  }
  return text;
}

std::string spells(const Report& report) {
  std::string text;
  for (const OutputReport& output : report.outputs) {
    if (output.left_out == 0) continue;
    text += fmt::format("  {}: {} in a spell, and {} left out\n", output.name, counted(output.frames, "frame"),
                        output.left_out);
  }
  return text;
}

std::string stage_table(const Report& report) {
  constexpr const char* columns = "  {:>9} {:>9} {:>9} {:>5}  {}\n";
  std::string text = fmt::format(columns, "mean", "p99", "waiting", "busy", "stage");
  for (const StageReport& stage : report.stages) {
    text += fmt::format(columns, name(stage.mean), name(stage.p99), name(stage.waiting),
                        fmt::format("{:.0f}%", 100 * stage.busy), stage.name);
  }
  return text;
}

std::string for_a_shell(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

}  // namespace

std::string summary(const Report& report, const Job& job) {
  if (report.outputs.empty()) return "stopped before the first frame\n";
  const bool is_detailed = !job.report.empty();
  return headline(report) + (report.is_live || is_detailed ? output_figures(report) : "") + spells(report) +
         (is_detailed ? stage_table(report) + report.verdict + "\n" : "") +
         (report.pipeline != job.pipeline ? fmt::format("tuned pipeline: {}\n", for_a_shell(report.pipeline)) : "");
}

}  // namespace framelane::cli

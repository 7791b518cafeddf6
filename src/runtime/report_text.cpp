#include <fmt/format.h>

#include "framelane/report.hpp"
#include "io/json.hpp"

namespace framelane {
namespace {

using io::in_microseconds, io::Json;

Json json_of(const Latency& latency) {
  return {{"p50", in_microseconds(latency.p50)},
          {"p99", in_microseconds(latency.p99)},
          {"max", in_microseconds(latency.max)},
          {"mean", in_microseconds(latency.mean)}};
}

Json json_of(const Drops& drops) {
  return {
      {"missed", drops.missed}, {"incomplete", drops.incomplete}, {"compute", drops.compute}, {"output", drops.output}};
}

Json json_of(const StageReport& stage) {
  return {{"name", stage.name},
          {"mean_us", in_microseconds(stage.mean)},
          {"p99_us", in_microseconds(stage.p99)},
          {"waiting_us", in_microseconds(stage.waiting)},
          {"busy", io::rounded(stage.busy)},
          {"frames", stage.frames},
          {"lane", stage.lane}};
}

Json json_of(const OutputReport& output, const Report& report) {
  Json stages = Json::array();
  for (const std::size_t stage : output.stages) stages.push_back(report.stages[stage].name);
  return {{"name", output.name},
          {"type", name(output.type)},
          {"encoder", output.encoder},
          {"frames", output.frames},
          {"dropped", output.dropped.total()},
          {"dropped_by", json_of(output.dropped)},
          {"left_out", output.left_out},
          {"latency_us", json_of(output.latency)},
          {"stages", stages}};
}

}  // namespace

std::string to_json(const Report& report) {
  Json stages = Json::array();
  for (const StageReport& stage : report.stages) stages.push_back(json_of(stage));
  Json outputs = Json::array();
  for (const OutputReport& output : report.outputs) outputs.push_back(json_of(output, report));
  const OutputReport first = report.outputs.empty() ? OutputReport{} : report.outputs.front();
  const Json all{{"verdict", report.verdict},
                 {"limited_by", report.limited_by},
                 {"device", name(report.device)},
                 {"pipeline", report.pipeline},
                 {"input", name(report.input)},
                 {"decoder", report.decoder},
                 {"frames_in", report.frames_in},
                 {"frames_out", first.frames},
                 {"dropped", first.dropped.total()},
                 {"reconnections", report.reconnections},
                 {"cut_short", report.cut_short},
                 {"error", report.failure.empty() ? Json() : Json(report.failure)},
                 {"kernels_per_frame", report.kernels_per_frame},
                 {"start_up_us",
                  {{"total", in_microseconds(report.start_up)},
                   {"cuda", in_microseconds(report.starting_cuda)},
                   {"compile", in_microseconds(report.compiling)}}},
                 {"elapsed_us", in_microseconds(report.elapsed)},
                 {"latency_us", json_of(first.latency)},
                 {"stages", stages},
                 {"outputs", outputs},
                 {"notes", report.notes}};
  return io::json_text(all, 2) + "\n";
}

std::string name(Seconds time) {
  const auto [scale, unit] = time < Seconds(0.9995e-3) ? std::pair{1e6, "us"}
                             : time < Seconds(0.9995)  ? std::pair{1e3, "ms"}
                                                       : std::pair{1.0, "s"};
  const double value = time.count() * scale;
  return fmt::format("{:.{}f} {}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0, unit);
}

}  // namespace framelane

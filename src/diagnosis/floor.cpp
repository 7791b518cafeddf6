#include "diagnosis/floor.hpp"

#include <algorithm>
#include <map>

#include "language/program.hpp"

namespace framelane::diagnosis {
namespace {

/// Rows can be passed over, but within one the cache takes the bytes in between too.
double share_gathered(const graph::Gather& gather, Size from) {
  const graph::Taps& across = *gather.across;
  const graph::Taps& down = *gather.down;
  const double columns = across.first.back() + across.count - across.first.front();
  int rows = down.count;
  for (std::size_t y = 1; y < down.first.size(); ++y) rows += std::min(down.count, down.first[y] - down.first[y - 1]);
  return columns / from.width * rows / from.height;
}

double input_bytes(const graph::Graph& graph, const FrameType& input) {
  // The part of each plane that the results depend on, from the last stage back.
  std::vector<double> needed(graph.planes.size());
  std::map<int, double> of_input;
  for (auto stage = graph.stages.rbegin(); stage != graph.stages.rend(); ++stage) {
    double share = stage->outputs.empty() ? 1 : 0;
    for (const graph::PlaneId plane : stage->outputs) share = std::max(share, needed[plane]);
    if (const auto* gather = stage->as<graph::Gather>())
      share *= share_gathered(*gather, graph.planes[stage->inputs.front()].size);
    for (const graph::PlaneId plane : stage->inputs) needed[plane] = std::max(needed[plane], share);
    const auto* load = stage->as<graph::Load>();
    if (load == nullptr || graph.buffers[load->buffer].role != graph::Buffer::Role::input) continue;
    double& most = of_input[graph.buffers[load->buffer].plane];
    most = std::max(most, share);
  }
  double bytes = 0;
  for (const auto& [plane, share] : of_input) {
    const PlaneShape shape = plane_shape(input, plane);
    bytes += share * static_cast<double>(shape.row_bytes * shape.rows);
  }
  return bytes;
}

}  // namespace

double bytes_that_must_move(std::string_view text, const PipelineOptions& options, const FrameType& input) {
  const language::Program program(text, options.outputs);
  const language::Lowered lowered = program.lower(input, options.planar_input);
  const std::vector<ValueKind> kinds = program.output_kinds();
  double bytes = input_bytes(lowered.graph, input);
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    if (kinds[i] == ValueKind::picture) bytes += static_cast<double>(packed_bytes(lowered.outputs[i]));
  }
  return bytes;
}

}  // namespace framelane::diagnosis

#include "backend/cpu/lookahead.hpp"

#include <algorithm>

namespace framelane::cpu {
namespace {

/// In lines. The lead is under half of a first-level cache.
constexpr std::size_t most_lead = 320;
constexpr std::size_t longest_burst = 16;

/// A guess at how long a row takes, in the time for one byte.
std::size_t work_of(const Node& node, const Program& program) {
  std::size_t bytes = 256;
  for (const TrackId input : node.inputs) bytes += program.tracks[input].row_bytes;
  for (const TrackId output : node.outputs) bytes += program.tracks[output].row_bytes;
  return bytes;
}

}  // namespace

Lookahead::Lookahead(const Program& program, const std::vector<Task>& tasks) {
  std::vector<int> unseen(program.tracks.size());
  std::size_t total = 0;
  const auto use = [&](TrackId id, Window window) {
    const Track& track = program.tracks[id];
    if (!track.buffer) return;
    for (int y = std::max(window.first, unseen[id]); y <= window.last; ++y) {
      rows_.push_back({id, y, lines_for(track.row_bytes)});
      total += rows_.back().lines;
      unseen[id] = y + 1;
    }
  };
  std::vector<std::size_t> used_by;
  used_by.reserve(tasks.size());
  for (const Task task : tasks) {
    const Node& node = program.nodes[task.node];
    for (const TrackId input : node.inputs) use(input, node.window(task.y));
    for (const TrackId output : node.outputs) use(output, {task.y, task.y});
    used_by.push_back(total);
  }
  // A lone node never leaves memory idle, and bursts between its rows only hold it up. A small frame has little
  // to wait for.
  constexpr std::size_t few_lines = 512;
  if (program.nodes.size() == 1 || total <= few_lines) {
    shares_.resize(tasks.size());
    return;
  }

  // A little above the mean pace, it gets ahead and then stays there.
  std::size_t work = 0;
  for (const Task task : tasks) work += work_of(program.nodes[task.node], program);
  std::size_t asked = 0;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Node& node = program.nodes[tasks[i].node];
    const std::size_t pace = (total + total / 8) * work_of(node, program) / work + 1;
    const std::size_t lines = std::min({pace, used_by[i] + most_lead - asked, total - asked});
    shares_.push_back({static_cast<int>(lines), lines > longest_burst && node.fetches_as_it_goes});
    asked += lines;
  }
}

}  // namespace framelane::cpu

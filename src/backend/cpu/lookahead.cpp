#include "backend/cpu/lookahead.hpp"

#include <algorithm>

namespace framelane::cpu {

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
  // A little above the mean pace, it gets ahead and then stays there. The lead is up to half of a first-level cache.
  const std::size_t pace = (total + total / 8) / std::max<std::size_t>(tasks.size(), 1) + 1;
  constexpr std::size_t longest_burst = 32;
  // A lone node never leaves memory idle on long rows, and bursts between them only hold it up. A small frame has
  // little to wait for.
  constexpr std::size_t few_lines = 512;
  if ((program.nodes.size() == 1 && pace > longest_burst) || total <= few_lines) {
    lines_.resize(tasks.size());
    return;
  }

  is_spread_ = pace > longest_burst && std::ranges::all_of(program.nodes, &Node::fetches_as_it_goes);
  const std::size_t most_lead = is_spread_ ? 256 : 384;
  std::size_t asked = 0;
  for (const std::size_t used : used_by) {
    const std::size_t lines = std::min({pace, used + most_lead - asked, total - asked});
    lines_.push_back(static_cast<int>(lines));
    asked += lines;
  }
}

}  // namespace framelane::cpu

#include "backend/cpu/schedule.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <stdexcept>

namespace framelane::cpu {
namespace {

static_assert(max_side <= std::numeric_limits<decltype(Task::y)>::max());

int share(int rows, int part, int parts) { return static_cast<int>(std::int64_t{rows} * part / parts); }

class Scheduler {
 public:
  Scheduler(const Program& program, int strip, int strips)
      : program_(program), makers_(program.tracks.size()), states_(program.nodes.size()) {
    schedule_.ring_rows.assign(program.tracks.size(), 1);
    for (std::size_t index = 0; index < program.nodes.size(); ++index) {
      for (const TrackId output : program.nodes[index].outputs) makers_[output] = index;
      states_[index].wanted.resize(program.height(program.nodes[index]));
    }
    for (std::size_t index = program.nodes.size(); index-- > 0;) {
      if (!states_[index].is_read) {
        const int height = program.height(program.nodes[index]);
        results_.push_back(index);
        want(index, {share(height, strip, strips), share(height, strip + 1, strips) - 1});
      }
      want_inputs(index);
    }
  }

  /// The results move down the frame together, whatever their heights, so that the rings they share stay short.
  Schedule run() && {
    int steps = 0;
    for (const std::size_t index : results_) steps = std::max(steps, program_.height(program_.nodes[index]));
    for (int step = 1; step <= steps; ++step) {
      for (const std::size_t index : results_) {
        make_until(index, share(program_.height(program_.nodes[index]), step, steps) - 1);
      }
    }
    return std::move(schedule_);
  }

 private:
  struct State {
    bool is_read = false;
    std::vector<std::uint8_t> wanted;
    /// The first row that has been neither made nor skipped.
    int next = 0;
  };

  void want(std::size_t index, Window rows) {
    std::fill_n(states_[index].wanted.begin() + rows.first, rows.last + 1 - rows.first, 1);
  }

  void want_inputs(std::size_t index) {
    const Node& node = program_.nodes[index];
    for (const TrackId input : node.inputs) {
      const std::optional<std::size_t> maker = makers_[input];
      if (!maker) continue;
      states_[*maker].is_read = true;
      for (int y = 0; y < program_.height(node); ++y) {
        if (states_[index].wanted[y] != 0) want(*maker, node.window(y));
      }
    }
  }

  void make_until(std::size_t index, int last) {
    const Node& node = program_.nodes[index];
    for (int& y = states_[index].next; y <= last; ++y) {
      if (states_[index].wanted[y] == 0) continue;
      const Window window = node.window(y);
      for (const TrackId input : node.inputs) {
        if (const auto maker = makers_[input]) make_until(*maker, window.last);
      }
      // Only now is it known how far ahead each input is: making one may have moved another on.
      for (const TrackId input : node.inputs) {
        int& rows = schedule_.ring_rows[input];
        if (const auto maker = makers_[input]) rows = std::max(rows, states_[*maker].next - window.first);
      }
      const bool follows_row = y > 0 && states_[index].wanted[y - 1] != 0;
      schedule_.tasks.push_back({static_cast<std::uint16_t>(index), static_cast<std::uint16_t>(y), follows_row});
    }
  }

  const Program& program_;
  /// For each track, the node that writes it. Loaded tracks have none.
  std::vector<std::optional<std::size_t>> makers_;
  std::vector<State> states_;
  /// The nodes that no other reads.
  std::vector<std::size_t> results_;
  Schedule schedule_;
};

}  // namespace

Schedule schedule(const Program& program, int strip, int strips) {
  if (program.nodes.size() > std::numeric_limits<decltype(Task::node)>::max()) {
    throw std::logic_error("a pass has more nodes than a task can name");
  }
  return Scheduler(program, strip, strips).run();
}

}  // namespace framelane::cpu

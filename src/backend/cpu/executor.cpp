#include "backend/cpu/executor.hpp"

#include <tbb/info.h>

#include <algorithm>
#include <array>

#include "backend/cpu/interleaved.hpp"
#include "backend/cpu/lookahead.hpp"
#include "backend/cpu/parallel.hpp"
#include "backend/cpu/program.hpp"
#include "backend/cpu/schedule.hpp"

namespace framelane::cpu {
namespace {

/// Past this, rings are no nearer the processor than whole planes are, and every thread has its own.
constexpr std::size_t most_ring_bytes = std::size_t{8} << 20;
/// Less than this is done before another thread could wake.
constexpr std::size_t least_strip_bytes = std::size_t{256} << 10;

int rows_read(const graph::Stage& stage) {
  if (const auto* stencil = stage.as<graph::Stencil>()) return 2 * stencil->footprint.radius_y + 1;
  if (const auto* gather = stage.as<graph::Gather>()) return gather->down->count;
  const auto* fold = stage.as<graph::Fold>();
  return fold != nullptr && fold->axis == graph::Axis::down ? fold->before + 1 + fold->after : 1;
}

bool fits(const std::vector<graph::Plane>& planes, const graph::Pass& pass) {
  std::size_t stages = 0;
  std::size_t ring_bytes = 0;
  for (const graph::Stage& stage : pass) {
    if (stage.inputs.empty() || stage.as<graph::Store>() != nullptr) continue;
    const bool reads_memory = stage.as<graph::Fetch>() != nullptr && sum_across(stage) == nullptr;
    if (reads_memory && load_under(pass, stage) == nullptr) return false;
    const graph::Plane& input = planes[stage.inputs.front()];
    ++stages;
    ring_bytes += stage.inputs.size() * row_bytes(input) * std::min(rows_read(stage), input.size.height);
  }
  return stages <= 1 || ring_bytes <= most_ring_bytes;
}

/// One thread's share of a pass, with the rings that it works in.
class Strip {
 public:
  Strip(const Program& program, Schedule planned) : tasks_(std::move(planned.tasks)), lookahead_(program, tasks_) {
    std::vector<std::size_t> starts(program.tracks.size());
    std::size_t lines = 0;
    for (TrackId id = 0; id < starts.size(); ++id) {
      const Track& track = program.tracks[id];
      if (track.buffer) continue;
      starts[id] = lines + lines_for(track.margins.bytes());
      lines += lines_a_row(track) * planned.ring_rows[id];
    }
    memory_.resize(lines);
    rings_.resize(starts.size());
    for (TrackId id = 0; id < starts.size(); ++id) {
      const Track& track = program.tracks[id];
      if (track.buffer) continue;
      rings_[id] = {reinterpret_cast<std::uint8_t*>(&memory_[starts[id]]),
                    static_cast<std::ptrdiff_t>(lines_a_row(track) * line_bytes), planned.ring_rows[id]};
    }
  }

  void run(const Program& program, std::span<const PlaneView> buffers, bool first_frame) {
    for (TrackId id = 0; id < rings_.size(); ++id) {
      const Track& track = program.tracks[id];
      if (!track.buffer) continue;
      rings_[id] = {buffers[*track.buffer].data + track.offset, buffers[*track.buffer].stride, track.height};
    }
    Lookahead::Cursor cursor(lookahead_, rings_);
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      cursor.before_task(i);
      const Node& node = program.nodes[tasks_[i].node];
      const int y = tasks_[i].y;
      node.run({node, rings_, buffers, first_frame, tasks_[i].follows_row}, y);
      for (const TrackId output : node.margined) program.tracks[output].margins.fill(rings_[output].row(y));
    }
  }

  [[nodiscard]] const Ring& ring(TrackId id) const { return rings_[id]; }

 private:
  struct alignas(line_bytes) Line {
    std::array<std::uint8_t, line_bytes> bytes;
  };

  /// It is odd, or rows a power of two long would all fall into the same sets of the cache.
  static std::size_t lines_a_row(const Track& track) {
    // A block of 32-bit results, or the words behind a block of half the width.
    constexpr std::size_t most_overrun = std::size_t{4} * block_pixels;
    return (lines_for(track.row_bytes + most_overrun) + 2 * lines_for(track.margins.bytes())) | 1;
  }

  std::vector<Task> tasks_;
  Lookahead lookahead_;
  std::vector<Ring> rings_;
  std::vector<Line> memory_;
};

int strip_count(const Program& program, int threads) {
  std::size_t bytes = 0;
  int rows = 1;
  for (const Track& track : program.tracks) bytes += track.row_bytes * track.height;
  for (const Node& node : program.nodes) rows = std::max(rows, program.height(node));
  return static_cast<int>(std::clamp<std::size_t>(bytes / least_strip_bytes, 1, std::min(threads, rows)));
}

class PassRunner {
 public:
  PassRunner(Program program, int threads) : program_(std::move(program)) {
    const int count = strip_count(program_, threads);
    strips_.reserve(count);
    for (int index = 0; index < count; ++index) strips_.emplace_back(program_, schedule(program_, index, count));
    outputs_.resize(count);
  }

  void run(std::span<const PlaneView> buffers, bool first_frame, tbb::task_arena& arena) {
    for (const Node& node : program_.nodes) {
      if (node.start) node.start(buffers);
    }
    for_each_piece(arena, static_cast<int>(strips_.size()),
                   [&](int strip) { strips_[strip].run(program_, buffers, first_frame); });
    for (const Node& node : program_.nodes) {
      if (!node.finish) continue;
      for (std::size_t i = 0; i < strips_.size(); ++i) outputs_[i] = strips_[i].ring(node.outputs.front());
      node.finish(outputs_, buffers);
    }
  }

 private:
  Program program_;
  std::vector<Strip> strips_;
  /// Room for the argument of `Node::finish`.
  std::vector<Ring> outputs_;
};

class RowExecutor final : public Executor {
 public:
  RowExecutor(const graph::Plan& plan, int threads) : arena_(std::min(threads, tbb::info::default_concurrency())) {
    passes_.reserve(plan.passes.size());
    for (const graph::Pass& pass : plan.passes) passes_.emplace_back(make_program(plan.planes, pass), threads);
  }

  void run(std::span<const PlaneView> buffers, bool first_frame, Stream /*stream*/,
           const AfterPass& after_pass) override {
    for (PassRunner& pass : passes_) {
      pass.run(buffers, first_frame, arena_);
      after_pass();
    }
  }

 private:
  tbb::task_arena arena_;
  std::vector<PassRunner> passes_;
};

}  // namespace

graph::Plan plan(graph::Graph graph, bool fuse) {
  keep_interleaved(graph);
  return graph::plan(graph, fits, fuse);
}

std::unique_ptr<Executor> make_executor(const graph::Plan& plan, int threads) {
  return std::make_unique<RowExecutor>(plan, threads > 0 ? threads : tbb::info::default_concurrency());
}

}  // namespace framelane::cpu

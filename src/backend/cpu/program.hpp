#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "backend/cpu/margins.hpp"
#include "backend/cpu/rows.hpp"
#include "framelane/frame.hpp"
#include "graph/plan.hpp"

/// A pass as nodes that each make one row at a time.
namespace framelane::cpu {

using TrackId = std::size_t;

constexpr std::size_t lines_for(std::size_t bytes) { return (bytes + line_bytes - 1) / line_bytes; }

/// The rows that one node hands to others: a plane, or something that lies between the nodes of one stage.
struct Track {
  std::size_t row_bytes = 0;
  int height = 0;
  /// What its readers need. They are filled as soon as a row is made.
  Margins margins{};
  /// Set if the rows lie in one of the plan's buffers, `offset` bytes in. Otherwise each strip has a ring for them.
  std::optional<graph::BufferId> buffer{};
  std::size_t offset = 0;
  /// Whether it is known to hold only 0 and 255.
  bool is_mask = false;
  /// The same mask as bits, once a fold has needed that.
  std::optional<TrackId> packed{};
};

/// Rows `first` to `last`, both included.
struct Window {
  int first = 0;
  int last = 0;

  [[nodiscard]] Window within(int height) const { return {std::max(first, 0), std::min(last, height - 1)}; }
};

struct Node;

/// What a node works on in one strip of one frame.
struct Place {
  const Node& node;
  std::span<const Ring> rings;
  std::span<const PlaneView> buffers;
  bool first_frame;
  /// Whether the node has just made the row above, which its output then still holds.
  bool follows_row;

  [[nodiscard]] const Ring& in(std::size_t index = 0) const;
  [[nodiscard]] const Ring& out(std::size_t index = 0) const;
};

struct Node {
  std::vector<TrackId> inputs{};
  std::vector<TrackId> outputs{};
  /// What it reads beside the rows of each input.
  Margins margins{};
  /// Whether it touches no byte outside a row, and so may be given a caller's memory.
  bool reads_exactly = false;
  bool writes_exactly = false;
  /// Whether its row function takes `due_soon` over.
  bool fetches_as_it_goes = false;
  /// The input rows behind an output row. Neither end ever moves up.
  std::function<Window(int y)> window = [](int y) { return Window{y, y}; };
  std::function<void(const Place&, int y)> run{};
  /// Those of its outputs whose readers need margins.
  std::vector<TrackId> margined{};
  /// If set, it is called before any strip starts.
  std::function<void(std::span<const PlaneView> buffers)> start{};
  /// If set, it is called once all strips are done, with the first output of each.
  std::function<void(std::span<const Ring> outputs, std::span<const PlaneView> buffers)> finish{};
};

inline const Ring& Place::in(std::size_t index) const { return rings[node.inputs[index]]; }
inline const Ring& Place::out(std::size_t index) const { return rings[node.outputs[index]]; }

struct Program {
  std::vector<Track> tracks;
  /// Each comes after the nodes that it reads.
  std::vector<Node> nodes;

  TrackId add(const Track& track) {
    tracks.push_back(track);
    return tracks.size() - 1;
  }

  [[nodiscard]] int height(const Node& node) const { return tracks[node.outputs.front()].height; }
};

/// One stage, with the tracks of its planes.
struct Wiring {
  std::vector<TrackId> inputs;
  std::vector<TrackId> outputs;
  /// The first input and the first output, where there are any.
  graph::Plane from;
  graph::Plane to;
};

constexpr std::size_t row_bytes(const graph::Plane& plane) {
  return static_cast<std::size_t>(plane.size.width) * graph::bytes_of(plane.depth);
}

/// Each adds the nodes of one stage.
void lower(const graph::Fill& fill, const Wiring& wiring, Program& program);
void lower(const graph::Stencil& stencil, const Wiring& wiring, Program& program);
void lower(const graph::Fold& fold, const Wiring& wiring, Program& program);
void lower(const graph::Gather& gather, const Wiring& wiring, Program& program);
void lower(const graph::Reduce& reduce, const Wiring& wiring, Program& program);

/// The interleaved pixels that a fetch reads. It makes all of their channels at once.
struct Fetched {
  /// For any tracks and nodes that it needs on the way.
  Program& program;
  graph::BufferId buffer = 0;
  int channels = 1;
  graph::Plane from;
  graph::Plane to;
  /// What a pad puts into each channel.
  std::array<int, most_channels> fill{};

  [[nodiscard]] int bytes() const { return channels * graph::bytes_of(from.depth); }
};

/// The node that makes the pixels, whose track is yet to be put before its outputs.
[[nodiscard]] Node fetch_node(const graph::Fetch& fetch, const Fetched& pixels);

/// It reads only the row that it makes, so unlike other fetches it takes a track of interleaved pixels.
[[nodiscard]] const graph::Sum* sum_across(const graph::Stage& stage);
[[nodiscard]] Node means_across(kernels::Run run, const graph::Plane& to, int channels);

[[nodiscard]] Program make_program(const std::vector<graph::Plane>& planes, const graph::Pass& pass);

}  // namespace framelane::cpu

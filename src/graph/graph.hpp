#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "framelane/frame.hpp"
#include "graph/operators.hpp"

namespace framelane::analysis {
class Routine;
}

/// A pipeline for one frame type, as stages over planes. It knows nothing of steps, colours or devices.
namespace framelane::graph {

using kernels::Border;
using kernels::Footprint;
using kernels::Rate;

using PlaneId = std::size_t;
using BufferId = std::size_t;

/// The value is the bytes a sample takes.
enum class Depth : std::uint8_t { byte = 1, word = 2 };

constexpr int bytes_of(Depth depth) { return static_cast<int>(depth); }
constexpr int top_of(Depth depth) { return depth == Depth::byte ? 0xff : 0xffff; }

/// One channel of a picture, which need never exist in memory.
struct Plane {
  Size size;
  Depth depth = Depth::byte;

  bool operator==(const Plane&) const = default;
};

/// Rows of memory.
struct Buffer {
  enum class Role : std::uint8_t {
    input,     ///< Plane `plane` of the caller's input.
    output,    ///< Plane `plane` of the caller's output number `frame`.
    previous,  ///< What the buffer after this one was given on the frame before.
    next,
    scratch,  ///< Carries a plane or a measurement from one pass to a later one.
    still,    ///< Plane `plane` of `pixels`, which no frame changes.
  };

  Role role = Role::scratch;
  PlaneShape shape;
  int frame = 0;
  int plane = 0;
  /// On the host.
  Frame pixels{};

  [[nodiscard]] bool is_callers() const { return role == Role::input || role == Role::output; }
};

/// Reads every `step`th sample of a buffer's rows, from sample `offset` on.
struct Load {
  BufferId buffer = 0;
  int offset = 0;
  int step = 1;
};

/// Interleaves one to four planes of one size and depth into a buffer's rows.
struct Store {
  BufferId buffer = 0;
};

struct Fill {
  int value = 0;
};

/// An operator's `Params`, as bytes.
using ParamBytes = std::vector<std::byte>;

template <class Params>
ParamBytes param_bytes(const Params& params) {
  if constexpr (std::is_empty_v<Params>) {
    return ParamBytes(sizeof params);
  } else {
    const auto bytes = std::as_bytes(std::span(&params, 1));
    return {bytes.begin(), bytes.end()};
  }
}

/// A pure function of nearby pixels: one of `kernels::Stencils`. Its inputs have one size and depth.
struct Stencil {
  std::string_view name;
  Footprint footprint;
  ParamBytes params;
  /// Takes the place of `params` on the first frame, when `previous` buffers hold nothing yet.
  std::optional<ParamBytes> first_params{};
  /// Takes the place of `params` on every frame: the buffer that a Reduce has written.
  std::optional<BufferId> measured_params{};
  /// An entry for every value that the input's depth can hold. `params` starts with the pointer to it.
  std::shared_ptr<const std::vector<int>> table{};
  /// Added to a pixel's position before its parities are taken.
  int shift_x = 0;
  int shift_y = 0;

  template <class Op>
  static Stencil of(const typename Op::Params& params = {}) {
    return {static_cast<const char*>(Op::name), Op::footprint, param_bytes(params)};
  }
};

enum class Axis : std::uint8_t { across, down };
enum class Extreme : std::uint8_t { minimum, maximum };

/// The extreme of the pixels from `before` back to `after` ahead. Those outside the plane do not count.
struct Fold {
  Extreme extreme = Extreme::minimum;
  Axis axis = Axis::across;
  int before = 0;
  int after = 0;
};

/// Output i along an axis is the weighted sum of the `count` inputs from `first[i]` on, all inside the plane.
/// `first` never decreases, unless `count` is one.
struct Taps {
  int count = 1;
  std::vector<int> first;
  /// `count` for each output.
  std::vector<int> weights;

  /// Whether the outputs are a run of inputs, unchanged.
  [[nodiscard]] bool is_a_run() const {
    return count == 1 && std::ranges::adjacent_find(first, [](int a, int b) { return b != a + 1; }) == first.end();
  }
};

struct Gather {
  std::shared_ptr<const Taps> across;
  std::shared_ptr<const Taps> down;
  /// Chooses `kernels::FineResampling` over `kernels::QuickResampling`, and so the weights' scale.
  bool fine = false;
  /// Whether some weights are negative, so that results are clamped to what the plane can hold.
  bool overshoots = false;
};

/// From the bytes of packed rows to words, and back.
struct Unpack {
  kernels::PackedBits packing;
};

struct Pack {
  kernels::PackedBits packing;
};

/// Puts the input's corner at (x, y) of a larger plane of one value.
struct Pad {
  int x = 0;
  int y = 0;
  int value = 0;
};

/// Reverses the input's columns or rows, and then may exchange the two.
struct Turn {
  bool reverse_columns = false;
  bool reverse_rows = false;
  bool transpose = false;
};

struct Remap {
  /// An entry for each output, row after row. In a plane one pixel wide or high, a cell's two sides are the same.
  std::shared_ptr<const std::vector<kernels::MapEntry>> map;
};

/// The median of a square too large for a stencil. The edge is repeated.
struct Median {
  int radius = 0;
};

/// One axis of a mean. Bytes are added up to words, down and with a scale of one. Words have a scale below one, and
/// across they may become bytes. The border is mirrored, and the run must be no longer than the plane.
struct Sum {
  Axis axis = Axis::across;
  kernels::Run run{};
};

/// See `kernels::weak_pixel`. Its input is a plane of bytes that a stage has computed.
struct Flood {
  /// A GPU takes three kernels, and its plan puts the first two before this one.
  enum class Round : std::uint8_t { plant, join, read };

  /// Room for 32 bits a pixel.
  BufferId scratch = 0;
  Round round = Round::read;
};

/// Reads its input wherever it likes, so that must be loaded in the same pass. Each executor has its own way with
/// each kind. The fetches of one step from one buffer are alike, but for a pad's value.
struct Fetch {
  using How = std::variant<Unpack, Pack, Pad, Turn, Remap, Median, Sum, Flood>;

  How how;
};

/// Measures whole planes, and writes the parameters of a later stencil to a buffer.
struct Reduce {
  /// One of `kernels::Splits` picks a level, an int, from one plane's histogram. One of `kernels::Summations` makes
  /// its parameters from the sum of each plane.
  enum class Kind : std::uint8_t { split, summation };

  std::string_view name;
  BufferId buffer = 0;
  Kind kind = Kind::split;
};

/// Makes a JPEG file of one or three planes. Only the GPU's plans have it: on the CPU libjpeg takes stored planes.
struct Encode {
  /// Grey or planar YUV.
  Format format = Format::gray;
  int quality = 0;
  /// For the first `capacity` bytes, for any further ones, and for the count of all.
  BufferId host = 0;
  BufferId spill = 0;
  BufferId size = 0;
  std::size_t capacity = 0;
};

/// Kernels of its own, in a pass of its own. Its planes are bytes, and each input fills a buffer's rows. It has one
/// output at most.
struct Custom {
  std::shared_ptr<const analysis::Routine> routine;
  /// Buffers that are not planes. Those that it reads are state, or were written by an earlier stage.
  std::vector<BufferId> reads;
  std::vector<BufferId> writes;
};

/// Lends a frame to one of the caller's functions, in a pass of its own. It keeps its place among the stages: those
/// before it fill the buffers, and those after it load them.
struct Call {
  std::string name;
  FrameType type;
  /// One for each memory plane.
  std::vector<BufferId> buffers;
};

struct Stage {
  using Work = std::variant<Load, Store, Fill, Stencil, Fold, Gather, Fetch, Reduce, Encode, Custom, Call>;

  Work work;
  std::vector<PlaneId> inputs;
  std::vector<PlaneId> outputs;
  /// An index into `Graph::steps`.
  std::size_t step = 0;

  template <class Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&work);
  }

  template <class How>
  [[nodiscard]] const How* fetches() const {
    return as<Fetch>() != nullptr ? std::get_if<How>(&as<Fetch>()->how) : nullptr;
  }
};

struct Graph {
  std::vector<Plane> planes;
  std::vector<Buffer> buffers;
  /// Each comes after the stages that it reads.
  std::vector<Stage> stages;
  /// The text of each step, or of each output's own conversion, for people to read.
  std::vector<std::string> steps;
  /// One sentence for each rewrite that was made.
  std::vector<std::string> rewrites;
};

}  // namespace framelane::graph

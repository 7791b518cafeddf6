// The nodes of fills and stencils.

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

#include "backend/cpu/program.hpp"

namespace framelane::cpu {
namespace {

using graph::Depth;
using graph::Rate;

/// The rows that a stencil's taps reach, before the border brings them inside the plane.
Window reach(const graph::Footprint& footprint, int y) {
  if (footprint.down == Rate::half) return {2 * y - footprint.radius_y, 2 * y + 1 + footprint.radius_y};
  const int centre = footprint.down == Rate::twice ? y / 2 : y;
  return {centre - footprint.radius_y, centre + footprint.radius_y};
}

class StencilRunner {
 public:
  StencilRunner(graph::Stencil stencil, const Wiring& wiring)
      : stencil_(std::move(stencil)), input_height_(wiring.from.size.height), width_(wiring.to.size.width) {
    const bool periodic = stencil_.footprint.period == 2;
    for (int y = 0; y < 2; ++y) {
      by_parity_[y] =
          row_functions().stencil({stencil_.name, wiring.from.depth, wiring.to.depth,
                                   periodic ? stencil_.shift_x & 1 : 0, periodic ? (y + stencil_.shift_y) & 1 : y});
    }
    if (stencil_.footprint.border == graph::Border::zero) zeros_.resize(row_bytes(wiring.from) + 2 * zeros_margin);
    if (stencil_.table) {
      const int* table = stencil_.table->data();
      std::memcpy(stencil_.params.data(), &table, sizeof table);
    }
  }

  void operator()(const Place& place, int y) const {
    std::array<const std::uint8_t*, most_stencil_rows> in;  // Clearing it would hold up every row.
    std::array<std::uint8_t*, most_channels> out{};
    if (stencil_.footprint.radius_y == 0 && stencil_.footprint.down == Rate::same) {
      for (std::size_t i = 0; i < place.node.inputs.size(); ++i) in[i] = place.in(i).row(y);
    } else {
      find_rows(place, reach(stencil_.footprint, y), in.data());
    }
    for (std::size_t i = 0; i < place.node.outputs.size(); ++i) out[i] = place.out(i).row(y);
    by_parity_[y % 2](params(place), in.data(), out.data(), width_);
  }

  /// What a stencil of one byte alone makes of each.
  [[nodiscard]] Curve curve() const {
    Curve bytes{};
    std::iota(bytes.begin(), bytes.end(), 0);
    Curve results{};
    const std::uint8_t* in = bytes.data();
    std::uint8_t* out = results.data();
    by_parity_[0](stencil_.params.data(), &in, &out, std::tuple_size_v<Curve>);
    return results;
  }

 private:
  static constexpr std::size_t zeros_margin = std::size_t{4} * block_pixels;

  void find_rows(const Place& place, Window rows, const std::uint8_t** found) const {
    const bool at_edge = rows.first < 0 || rows.last >= input_height_;
    for (const TrackId input : place.node.inputs) {
      for (int at = rows.first; at <= rows.last; ++at) {
        *found++ = at_edge ? bordered_row(place.rings[input], at) : place.rings[input].row(at);
      }
    }
  }

  [[nodiscard]] const std::uint8_t* bordered_row(const Ring& ring, int y) const {
    const int inside = kernels::inside(stencil_.footprint.border, y, input_height_);
    return inside != y && !zeros_.empty() ? &zeros_[zeros_margin] : ring.row(inside);
  }

  [[nodiscard]] const void* params(const Place& place) const {
    if (stencil_.measured_params) return place.buffers[*stencil_.measured_params].data;
    return place.first_frame && stencil_.first_params ? stencil_.first_params->data() : stencil_.params.data();
  }

  graph::Stencil stencil_;
  int input_height_;
  int width_;
  std::array<StencilRow, 2> by_parity_{};
  /// The row past a zero border.
  std::vector<std::uint8_t> zeros_;
};

/// Whether the stencil uses a table to turn each byte into another, the same way everywhere and on every frame.
bool is_curve(const graph::Stencil& stencil, const Wiring& wiring) {
  const graph::Footprint& footprint = stencil.footprint;
  return stencil.table && !stencil.first_params && !stencil.measured_params && wiring.from == wiring.to &&
         wiring.from.depth == Depth::byte && footprint.inputs == 1 && footprint.outputs == 1 &&
         footprint.border == graph::Border::none && footprint.period == 1;
}

}  // namespace

void lower(const graph::Fill& fill, const Wiring& wiring, Program& program) {
  const auto run = [value = fill.value, plane = wiring.to](const Place& place, int y) {
    std::uint8_t* row = place.out().row(y);
    if (plane.depth == Depth::byte) {
      std::fill_n(row, plane.size.width, static_cast<std::uint8_t>(value));
    } else {
      std::fill_n(reinterpret_cast<std::uint16_t*>(row), plane.size.width, static_cast<std::uint16_t>(value));
    }
  };
  program.nodes.push_back({.outputs = wiring.outputs, .run = run});
}

void lower(const graph::Stencil& stencil, const Wiring& wiring, Program& program) {
  const graph::Footprint footprint = stencil.footprint;
  const Size from = wiring.from.size;
  const int unpaired = footprint.across == Rate::half ? from.width % 2 : 0;
  const StencilRunner runner(stencil, wiring);
  Node node{.inputs = wiring.inputs,
            .outputs = wiring.outputs,
            .margins = {footprint.border, footprint.radius_x, footprint.radius_x + unpaired, from.width,
                        8 * graph::bytes_of(wiring.from.depth)},
            .writes_exactly = ends_exactly(footprint, wiring.to.size.width),
            .fetches_as_it_goes = fetches_as_it_goes(footprint),
            .window = [=](int y) { return reach(footprint, y).within(from.height); },
            .run = runner};
  node.reads_exactly = node.writes_exactly && node.margins.empty();
  if (is_curve(stencil, wiring)) {
    node.fetches_as_it_goes = false;
    node.run = [curve = runner.curve(), function = row_functions().curve, from](const Place& place, int y) {
      function(curve, place.in().row(y), place.out().row(y), from.width);
    };
  }
  program.nodes.push_back(std::move(node));
  for (const TrackId output : wiring.outputs) program.tracks[output].is_mask = footprint.makes_mask;
}

}  // namespace framelane::cpu

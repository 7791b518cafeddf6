#include "cpu/graph_maker.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace framelane::test {
namespace {

using graph::Depth;
using graph::PlaneId;
using graph::Rate;
using Role = graph::Buffer::Role;

/// Parameters that keep each operator's promises about range.
struct Choices {
  GraphMaker& maker;
  Depth from;
  Depth to;

  void choose(kernels::Blend& blend) const {
    blend.weights[0] = maker.between(0, 16);
    blend.weights[1] = 16 - blend.weights[0];
  }

  void choose(kernels::Blend (&blends)[2]) const {
    for (kernels::Blend& blend : blends) choose(blend);
  }

  template <class Op>
  [[nodiscard]] typename Op::Params params() const {
    typename Op::Params params{};
    if constexpr (requires { params.across; }) choose(params.across);
    if constexpr (requires { params.down; }) choose(params.down);
    if constexpr (requires { params.peak; }) params.peak = graph::top_of(to) >> (to == Depth::word ? 2 : 0);
    if constexpr (requires { params.level; }) params.level = maker.between(0, graph::top_of(from));
    if constexpr (requires { params.enabled; }) params.enabled = std::min(maker.between(0, 3), 1);
    if constexpr (requires { params.black; }) params = {20, 200, 1.25F};
    if constexpr (requires { params.amount; }) params.amount = 1.7F;
    if constexpr (requires { params.gains; }) params = {{1.5F, 1, 0.3F}};
    if constexpr (requires {
                    params.gain;
                    params.offset;
                  })
      params = {0.017F, -2.1F};
    if constexpr (requires { params.sign; }) params = {2 * maker.between(0, 1) - 1, maker.between(0, 0x7fff)};
    if constexpr (requires { params.weak_above; }) params = {maker.between(0, 4000), maker.between(4000, 16000)};
    if constexpr (requires { params.to_sixteen_bits; }) params.to_sixteen_bits = 1 << maker.between(0, 6);
    if constexpr (requires { params.gap_bits; }) params.gap_bits = maker.between(0, 7);
    if constexpr (requires { params.by_distance; }) {
      for (int& weight : params.by_distance)
        weight = maker.between(0, 0x3fff / static_cast<int>(std::size(params.by_distance)));
    }
    if constexpr (requires { params.fraction_bits; }) {
      for (int& weight : params.weights) weight = maker.between(-1000, 4000);
      params.offset = maker.between(-5000, 5000);
      params.fraction_bits = 13 + 8 * (graph::bytes_of(from) - graph::bytes_of(to));
    } else if constexpr (requires { params.weights; }) {
      params = {{maker.between(-40, 0), maker.between(0, 100), maker.between(0, 100)}, 40 * 256};
    }
    return params;
  }

  template <class Op>
  [[nodiscard]] graph::Stencil stencil() const {
    auto stencil = graph::Stencil::of<Op>(params<Op>());
    if constexpr (requires(typename Op::Params params) { params.table; }) {
      std::vector<int> table(graph::top_of(from) + 1);
      for (int& entry : table) entry = maker.between(0, graph::top_of(to));
      stencil.table = std::make_shared<const std::vector<int>>(std::move(table));
    } else {
      stencil.first_params = graph::param_bytes(params<Op>());
    }
    stencil.shift_x = maker.between(0, Op::footprint.period - 1);
    stencil.shift_y = maker.between(0, Op::footprint.period - 1);
    return stencil;
  }
};

template <class... Op>
auto stencil_makers(kernels::OperatorList<Op...> /*operators*/) {
  return std::vector<graph::Stencil (Choices::*)() const>{&Choices::stencil<Op>...};
}

}  // namespace

int GraphMaker::stencil_count() { return static_cast<int>(stencil_makers(kernels::Stencils()).size()); }

graph::BufferId GraphMaker::add_buffer(Role role, const graph::Plane& plane, int channels) {
  const std::size_t samples = static_cast<std::size_t>(plane.size.width) * channels;
  graph_.buffers.push_back({role, {samples * graph::bytes_of(plane.depth), plane.size.height}});
  return graph_.buffers.size() - 1;
}

GraphMaker::Planes GraphMaker::add(graph::Stage::Work work, Planes inputs, const graph::Plane& output, int outputs) {
  Planes made;
  for (int i = 0; i < outputs; ++i) {
    made.push_back(graph_.planes.size());
    graph_.planes.push_back(output);
  }
  graph_.steps.emplace_back();
  graph_.stages.push_back({std::move(work), std::move(inputs), made, graph_.steps.size() - 1});
  return made;
}

GraphMaker::Planes GraphMaker::with_others_like(PlaneId plane, int count) {
  Planes alike;
  for (PlaneId other = 0; other < graph_.planes.size(); ++other) {
    if (graph_.planes[other] == graph_.planes[plane]) alike.push_back(other);
  }
  std::shuffle(alike.begin(), alike.end(), random_);
  Planes planes{plane};
  for (int i = 1; i < count; ++i) planes.push_back(alike[i % alike.size()]);
  return planes;
}

GraphMaker::Planes GraphMaker::load(const graph::Plane& plane, int channels) {
  const graph::BufferId buffer = add_buffer(Role::input, plane, channels);
  Planes planes(channels);
  for (int i = 0; i < channels; ++i) planes[i] = add(graph::Load{buffer, i, channels}, {}, plane, 1).front();
  return planes;
}

void GraphMaker::store(const Planes& planes) {
  const int channels = static_cast<int>(planes.size());
  add(graph::Store{add_buffer(Role::output, graph_.planes[planes.front()], channels)}, planes, {}, 0);
}

PlaneId GraphMaker::fill(const graph::Plane& plane) {
  return add(graph::Fill{between(0, graph::top_of(plane.depth))}, {}, plane, 1).front();
}

GraphMaker::Planes GraphMaker::stencil(int index, PlaneId input, Depth to) {
  const graph::Plane from = graph_.planes[input];
  const graph::Stencil stencil = (Choices{*this, from.depth, to}.*stencil_makers(kernels::Stencils())[index])();
  const graph::Footprint& footprint = stencil.footprint;
  if (!allows(footprint.depths, from.depth == Depth::word, to == Depth::word)) return {};
  const auto mirrors = [](int radius, int extent) { return radius <= 4 || radius < extent; };
  if (!mirrors(footprint.radius_x, from.size.width) || !mirrors(footprint.radius_y, from.size.height)) return {};
  // Doubled chroma is one short where the luma's size is odd.
  const auto scaled = [this](int extent, Rate rate) {
    return rate == Rate::twice ? 2 * extent - between(0, 1) : rate == Rate::half ? (extent + 1) / 2 : extent;
  };
  const Size size{scaled(from.size.width, footprint.across), scaled(from.size.height, footprint.down)};
  return add(stencil, with_others_like(input, footprint.inputs), {size, to}, footprint.outputs);
}

PlaneId GraphMaker::fold(PlaneId input, const graph::Fold& fold) {
  const graph::Plane plane = graph_.planes[input];
  return add(fold, {input}, plane, 1).front();
}

std::shared_ptr<const graph::Taps> GraphMaker::taps(int from, int to, int count, int weight_bits) {
  auto taps = std::make_shared<graph::Taps>();
  taps->count = std::min(count, from);
  const int room = from - taps->count;
  const bool cropped = to <= room + 1 && between(0, 2) == 0;
  const int start = cropped ? between(0, room + 1 - to) : 0;
  const bool steady = cropped && between(0, 1) == 0;
  std::vector<int> cuts;
  for (int i = 0; i < to; ++i) {
    taps->first.push_back(cropped ? start + i : (2 * i + 1) * (room + 1) / (2 * to));
    // As in a blur, where only the outputs near the ends have weights of their own.
    if (!steady || i < 3 || i >= to - 3) {
      cuts = {0, 1 << weight_bits};
      for (int tap = 1; tap < taps->count; ++tap) cuts.push_back(between(0, 1 << weight_bits));
      std::sort(cuts.begin(), cuts.end());
    }
    for (int tap = 0; tap < taps->count; ++tap) taps->weights.push_back(cuts[tap + 1] - cuts[tap]);
  }
  return taps;
}

PlaneId GraphMaker::gather(PlaneId input, Size to, Size tap_counts, bool fine) {
  const graph::Plane from = graph_.planes[input];
  fine = fine || from.depth == Depth::word || std::max(tap_counts.width, tap_counts.height) > kernels::most_quick_taps;
  const int bits = fine ? kernels::FineResampling::weight_bits : kernels::QuickResampling::weight_bits;
  const graph::Gather gather{taps(from.size.width, to.width, tap_counts.width, bits),
                             taps(from.size.height, to.height, tap_counts.height, bits), fine};
  return add(gather, {input}, {to, from.depth}, 1).front();
}

PlaneId GraphMaker::threshold(PlaneId input, int level) {
  return add(graph::Stencil::of<kernels::Threshold>({level}), {input}, {graph_.planes[input].size}, 1).front();
}

PlaneId GraphMaker::split_at_level(PlaneId input) {
  const graph::BufferId level = add_buffer(Role::scratch, {{1, 1}}, sizeof(int));
  add(graph::Reduce{kernels::Otsu::name, level}, {input}, {}, 0);
  auto stencil = graph::Stencil::of<kernels::Threshold>();
  stencil.measured_params = level;
  return add(stencil, {input}, {graph_.planes[input].size}, 1).front();
}

void GraphMaker::add_any() {
  // Recent planes make chains long, and earlier ones make branches.
  const int last = static_cast<int>(graph_.planes.size()) - 1;
  const auto input = static_cast<PlaneId>(between(0, 2) == 0 ? between(0, last) : last);
  const graph::Plane plane = graph_.planes[input];
  const int kind = between(0, 19);
  if (kind < 11) {
    stencil(between(0, stencil_count() - 1), input, between(0, 3) == 0 ? any_depth() : plane.depth);
  } else if (kind < 15) {
    fold(input, {static_cast<graph::Extreme>(between(0, 1)), static_cast<graph::Axis>(between(0, 1)), between(0, 9),
                 between(0, 9)});
  } else if (kind < 17) {
    const int count = between(1, 3);
    gather(input, {between(1, plane.size.width * 3 / 2), between(1, plane.size.height * 3 / 2)}, {count, count});
  } else if (kind == 17) {
    store(with_others_like(input, between(1, 4)));
  } else if (kind == 18) {
    split_at_level(input);
  } else {
    store({input, fill(plane)});
  }
}

graph::Graph GraphMaker::finish() {
  std::set<PlaneId> read;
  for (const graph::Stage& stage : graph_.stages) read.insert(stage.inputs.begin(), stage.inputs.end());
  for (PlaneId plane = 0; plane < graph_.planes.size(); ++plane) {
    if (!read.contains(plane)) store({plane});
  }
  return graph_;
}

}  // namespace framelane::test

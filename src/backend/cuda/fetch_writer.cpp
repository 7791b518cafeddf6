// The part of MemoryWriter that writes fetches.

#include <numeric>

#include "backend/cuda/memory_writer.hpp"

namespace framelane::cuda {
namespace {

std::string baked(const kernels::PackedBits& packing) {
  return fmt::format("{}, {}, {}, {}, {}", packing.bits, packing.high_first, packing.high_step, packing.low_first,
                     packing.low_step);
}

}  // namespace

std::string MemoryWriter::fetch(const graph::Stage& stage, int y, const Geometry& geometry) {
  const std::string row =
      std::visit([&](const auto& how) { return this->fetch(how, stage, y); }, stage.as<graph::Fetch>()->how);
  return samples_singly(stage) ? draft_.body.define("collected({}, {})", row, staging(geometry)) : row;
}

std::string MemoryWriter::fetch(const graph::Unpack& unpack, const graph::Stage& stage, int y) {
  const Access access = fetching(stage);
  const int pixels = 2 * access.registers;
  const bool in_words = pixels * unpack.packing.bits % 32 == 0 && alignment(access.buffer) >= 4 &&
                        draft_.plan.planes[access.plane].size.width % pixels == 0;
  const std::array operands{reader(access.buffer, in_words), draft_.place(access.plane)};
  return draft_.loads.define("unpacked<{}, {}>({}, {})", access.registers, baked(unpack.packing),
                             fmt::join(operands, ", "), y);
}

std::string MemoryWriter::fetch(const graph::Pack& pack, const graph::Stage& stage, int y) {
  return sampled(stage, y, "PackSampler", ", " + baked(pack.packing), "");
}

std::string MemoryWriter::fetch(const graph::Pad& pad, const graph::Stage& stage, int y) {
  const Access access = fetching(stage);
  const Size size = draft_.plan.planes[stage.inputs.front()].size;
  const std::string key = fmt::format("pad {} {} {}", stage.step, access.buffer, access.pixel_bytes);
  const std::string place = draft_.place(access.plane);
  const std::array operands{draft_.arguments.constant("Extent", key, kernels::Extent{pad.x, pad.y}),
                            draft_.extent(stage.inputs.front())};
  const std::string inner = draft_.loads.define("{}.inset({})", place, fmt::join(operands, ", "));
  const std::string columns = draft_.loads.define("columns_from<{0}>({1}.x, 1, {1}.width)", access.registers, inner);
  const int pixels = 2 * access.registers;
  const bool aligned = pad.x % pixels == 0 && size.width % pixels == 0 && holds_vectors(access);
  const std::string words = draft_.loads.define("fetch<{}>({}, {}, {}, {})", access.pixel_bytes,
                                                reader(access.buffer, aligned), columns, inner, y);
  const std::string value = draft_.arguments.constant("int", fmt::format("pad {}", access.plane), pad.value);
  return draft_.body.define("filled_outside({}, {}, {}, {})", channel(access, words, columns), inner, y, value);
}

std::string MemoryWriter::fetch(const graph::Turn& turn, const graph::Stage& stage, int y) {
  const std::string reversals = fmt::format(", {}, {}", turn.reverse_columns, turn.reverse_rows);
  if (samples_singly(stage)) return sampled(stage, y, "TransposeSampler", reversals, "");

  const Access access = fetching(stage);
  const std::string place = draft_.place(access.plane);
  if (turn.transpose) {
    const std::string rows =
        draft_.loads.define("Transposed<{}, {}{}>({}, {}, {})", access.registers, access.pixel_bytes, reversals,
                            reader(access.buffer, true), place, y / 4 * 4);
    return draft_.body.define("{}.row<{}, {}, {}>()", rows, draft_.top(access.plane), access.first_byte, y % 4);
  }
  const std::string columns =
      turn.reverse_columns
          ? draft_.loads.define("columns_from<{0}>({1}.width - 1 - {1}.x, -1, {1}.width)", access.registers, place)
          : draft_.loads.define("Columns<{}, Border::none>({})", access.registers, place);
  const std::string from = reader(access.buffer, reads_vectors(access, !turn.reverse_columns));
  const std::string words = draft_.loads.define("fetch<{}>({}, {}, {}{}, {})", access.pixel_bytes, from, columns, place,
                                                turn.reverse_rows ? ".upside_down()" : "", turn.reverse_rows ? -y : y);
  return channel(access, words, columns);
}

std::string MemoryWriter::fetch(const graph::Remap& remap, const graph::Stage& stage, int y) {
  const std::string map =
      draft_.arguments.constant("const MapEntry*", fmt::to_string(fmt::ptr(remap.map)), constants_.map(*remap.map));
  return sampled(stage, y, "RemapSampler", "", fmt::format(", {}, {}.width", map, draft_.extent(stage.outputs[0])));
}

std::string MemoryWriter::fetch(const graph::Median& median, const graph::Stage& stage, int y) {
  const std::string radius = draft_.arguments.constant("int", fmt::format("median {}", stage.step), median.radius);
  return sampled(stage, y, "MedianSampler", "", ", " + radius);
}

std::string MemoryWriter::fetch(const graph::Sum& sum, const graph::Stage& stage, int y) {
  const bool across = sum.axis == graph::Axis::across;
  const std::string run = draft_.arguments.constant("Run", fmt::format("{} {}", stage.step, across), sum.run);
  if (samples_singly(stage)) return sampled(stage, y, "SumSampler", fmt::format(", {}", across), ", " + run);
  const graph::Load& load = load_under(stage);
  const graph::PlaneId plane = stage.outputs.front();
  const Access bytes{plane, load.buffer, 1, load.step, load.offset, draft_.schedule.registers(plane)};
  const std::array operands{reader(load.buffer, reads_vectors(bytes, true)), draft_.place(plane)};
  const std::string sums = draft_.loads.define("SumsDown<{}, {}>({}, {}, {})", bytes.registers, bytes.pixel_bytes,
                                               fmt::join(operands, ", "), y, run);
  return draft_.body.define("{}.row<{}>()", sums, bytes.first_byte);
}

std::string MemoryWriter::fetch(const graph::Flood& flood, const graph::Stage& stage, int y) {
  const graph::PlaneId plane = stage.outputs.front();
  const std::string row = load({load_under(stage), {}, {plane}}, y, Edge::any);
  const std::array operands{source(load_under(stage).buffer), draft_.arguments.address("Word", flood.scratch),
                            draft_.place(plane)};
  constexpr std::array rounds{"plant", "join", "read"};
  // Strips start on even rows unless they have half the height, so two rows share their cells.
  const std::string columns =
      draft_.body.define("FloodCells<{}>({}, {}).{}()", draft_.schedule.registers(plane), fmt::join(operands, ", "),
                         draft_.scale(plane).y < 0 ? y : y / 2 * 2, rounds.at(static_cast<std::size_t>(flood.round)));
  return draft_.body.define("strengthened({}, {})", row, columns);
}

bool MemoryWriter::samples_singly(const graph::Stage& fetch) const {
  if (const auto* turn = fetch.fetches<graph::Turn>(); turn != nullptr && turn->transpose) {
    const Access access = fetching(fetch);
    const Schedule& schedule = draft_.schedule;
    const int rows = kernels::scaled(schedule.strip_rows, draft_.scale(access.plane).y);
    const int above = kernels::scaled(schedule.phases.front().above, draft_.scale(access.plane).y);
    const bool in_fours = rows % 4 == 0 && above % 4 == 0 && draft_.plan.planes[access.plane].size.height % 4 == 0;
    return !in_fours || alignment(access.buffer) < std::gcd(4 * access.pixel_bytes, widest_vector);
  }
  if (fetch.fetches<graph::Sum>() != nullptr)
    return draft_.plan.planes[fetch.inputs.front()].depth == graph::Depth::word;
  return fetch.fetches<graph::Pack>() != nullptr || fetch.fetches<graph::Remap>() != nullptr ||
         fetch.fetches<graph::Median>() != nullptr;
}

MemoryWriter::Access MemoryWriter::fetching(const graph::Stage& fetch) const {
  return reading(load_under(fetch), fetch.outputs.front());
}

std::string MemoryWriter::samples(const graph::Stage& fetch) {
  const graph::Load& load = load_under(fetch);
  const int bytes = bytes_of(draft_.plan.planes[fetch.inputs.front()].depth);
  const std::array operands{source(load.buffer), draft_.extent(fetch.inputs.front())};
  return draft_.kernel.define("Samples<{}, {}, {}>{{{}}}", bytes, load.step, alignment(load.buffer) >= bytes,
                              fmt::join(operands, ", "));
}

/// `baked` and `operands` follow the sampler's input, so each is empty or starts with a comma.
std::string MemoryWriter::sampled(const graph::Stage& fetch, int y, std::string_view sampler, const std::string& baked,
                                  const std::string& operands) {
  const graph::PlaneId plane = fetch.outputs.front();
  const std::string made =
      draft_.kernel.define("{0}<decltype({1}){2}>{{{1}{3}}}", sampler, samples(fetch), baked, operands);
  const std::string rows = draft_.loads.define("sampled<{}, {}>({}, {}, {})", draft_.top(plane),
                                               draft_.schedule.registers(plane), made, draft_.place(plane), y);
  return fmt::format("{}.plane[{}]", rows, load_under(fetch).offset);
}

}  // namespace framelane::cuda

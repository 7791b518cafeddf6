#include "backend/cuda/memory_writer.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace framelane::cuda {
namespace {

/// A gather that reads more often than this for each output runs loops instead of straight-line code.
constexpr int most_unrolled_reads = 9;

/// A count of taps as the templates take it: zero asks for a loop.
int unrolled(int count, int reads) { return reads <= most_unrolled_reads ? count : 0; }

std::string key_of(const void* table) { return fmt::to_string(fmt::ptr(table)); }

}  // namespace

void measure_alignments(const graph::Plan& plan, const graph::Pass& pass, std::span<const PlaneView> buffers,
                        Alignments& alignments) {
  for (const graph::Stage& stage : pass) {
    const auto* load = stage.as<graph::Load>();
    const auto* store = stage.as<graph::Store>();
    if (load == nullptr && store == nullptr) continue;
    const graph::BufferId id = load != nullptr ? load->buffer : store->buffer;
    if (!plan.buffers[id].is_callers()) continue;
    const auto bits =
        reinterpret_cast<std::uintptr_t>(buffers[id].data) | static_cast<std::uintptr_t>(buffers[id].stride);
    alignments[id] = 1 << std::countr_zero(bits | widest_vector);
  }
}

std::string MemoryWriter::load(const graph::Stage& stage, int y, Edge border) {
  const Access access = reading(*stage.as<graph::Load>(), stage.outputs.front());
  const std::string place = draft_.place(access.plane);
  const std::string columns = draft_.loads.define("Columns<{}, {}>({})", access.registers, border_name(border), place);
  // A border takes the window that ends at the last pixel, so padding does not help it.
  const std::string from = reader(access.buffer, reads_vectors(access, border == Edge::any));
  return channel(access, draft_.loads.define("fetch<{}>({}, {}, {}, {})", access.pixel_bytes, from, columns, place, y),
                 columns);
}

std::string MemoryWriter::gather(const graph::Stage& stage, int y, const Geometry& geometry) {
  const auto& gather = *stage.as<graph::Gather>();
  const Access access = reading(load_under(stage), stage.outputs.front());
  if (gather.across->is_a_run()) return gather_down(gather, access, y);
  const std::string row =
      gather.fine ? gather_fine(gather, access, y) : gather_quick(gather, access, pairs_of(stage), y);
  return deals_outputs(stage) ? draft_.body.define("collected({}, {})", row, staging(geometry)) : row;
}

Constants::Pairs MemoryWriter::pairs_of(const graph::Stage& gather) const {
  return constants_.pairs(*gather.as<graph::Gather>()->across, draft_.plan.planes[gather.inputs.front()].size.width,
                          load_under(gather).step, 2 * draft_.schedule.registers(gather.outputs.front()));
}

bool MemoryWriter::deals_outputs(const graph::Stage& gather) const {
  const auto& work = *gather.as<graph::Gather>();
  return !work.across->is_a_run() && (work.fine || pairs_of(gather).sharing == 1);
}

std::string MemoryWriter::gather_down(const graph::Gather& gather, const Access& access, int y) {
  const int left = gather.across->first.front();
  const std::string place = draft_.place(access.plane);
  const std::string columns = draft_.loads.define("Columns<{}, Border::none>({})", access.registers, place);
  const std::string from = reader(access.buffer, left % (2 * access.registers) == 0 && reads_vectors(access, true));
  const std::string down = table(*gather.down);
  const std::string words = draft_.loads.define(
      "fetch_down<{}, {}, {}Resampling, {}, {}>({}, {}, {}, {}, {}, {})", access.pixel_bytes, access.sample_bytes,
      gather.fine ? "Fine" : "Quick", unrolled(gather.down->count, gather.down->count), gather.overshoots, from,
      columns, place, y, down, draft_.arguments.constant("int", key_of(gather.across.get()), left));
  return channel(access, words, columns);
}

std::string MemoryWriter::gather_fine(const graph::Gather& gather, const Access& access, int y) {
  const int reads = gather.across->count * gather.down->count;
  const std::array operands{source(access.buffer), table(*gather.across), table(*gather.down),
                            draft_.place(access.plane)};
  return draft_.loads.define("fine_gather<{}, {}, {}, {}, {}, {}, {}>({}, {})", draft_.top(access.plane),
                             access.registers, access.first_byte, access.pixel_bytes,
                             unrolled(gather.across->count, reads), unrolled(gather.down->count, reads),
                             alignment(access.buffer) >= 2, fmt::join(operands, ", "), y);
}

std::string MemoryWriter::gather_quick(const graph::Gather& gather, const Access& access, const Constants::Pairs& pairs,
                                       int y) {
  // A window is up to three whole words of the row.
  const graph::Buffer& buffer = draft_.plan.buffers[access.buffer];
  const bool in_words = !buffer.is_callers() || (buffer.shape.row_bytes % 4 == 0 && buffer.shape.row_bytes >= 12);
  const bool aligned = in_words && alignment(access.buffer) >= 4;
  // Unaligned reads take more registers, which wide pixels leave no room for.
  const int reads = pairs.table.pairs * gather.down->count * (aligned ? 1 : access.pixel_bytes);
  const std::array operands{draft_.arguments.constant("PairTable", key_of(pairs.table.entries), pairs.table),
                            table(*gather.down), draft_.place(access.plane)};
  const std::string sampler =
      draft_.loads.define("QuickGather<{}, {}, {}, {}, {}, {}>({})", access.registers, access.pixel_bytes,
                          pairs.sharing, unrolled(pairs.table.pairs, reads), unrolled(gather.down->count, reads),
                          gather.overshoots, fmt::join(operands, ", "));
  const std::string rows = draft_.loads.define("{}.rows({}, {})", sampler, reader(access.buffer, aligned), y);
  return fmt::format("{}.plane[{}]", rows, access.first_byte);
}

void MemoryWriter::store(const graph::Stage& stage, int y, std::span<const std::string> channels,
                         const Geometry& geometry) {
  const Access access = writing(stage);
  const std::string to = draft_.arguments.destination(access.buffer, draft_.plan.buffers[access.buffer].shape);
  const std::string operands =
      fmt::format("{}, {}, {}, interleaved({})", to, draft_.place(access.plane), y, fmt::join(channels, ", "));
  const int vector_bytes = store_vector_bytes(access);
  if (vector_bytes == access.thread_bytes()) return draft_.body.add("store<{}>({});", access.pixel_bytes, operands);
  draft_.body.add("store_staged<{}, {}>({}, {});", access.pixel_bytes, vector_bytes, operands, staging(geometry));
}

bool MemoryWriter::needs_staging() const {
  return std::ranges::any_of(draft_.pass, [&](const graph::Stage& stage) {
    if (stage.as<graph::Gather>() != nullptr) return deals_outputs(stage);
    if (stage.as<graph::Fetch>() != nullptr) return samples_singly(stage);
    return stage.as<graph::Store>() != nullptr && store_vector_bytes(writing(stage)) != writing(stage).thread_bytes();
  });
}

MemoryWriter::Access MemoryWriter::reading(const graph::Load& load, graph::PlaneId plane) const {
  const int bytes = bytes_of(draft_.plan.planes[plane].depth);
  return {plane, load.buffer, bytes, load.step * bytes, load.offset * bytes, draft_.schedule.registers(plane)};
}

MemoryWriter::Access MemoryWriter::writing(const graph::Stage& store) const {
  return reading({store.as<graph::Store>()->buffer, 0, static_cast<int>(store.inputs.size())}, store.inputs.front());
}

int MemoryWriter::alignment(graph::BufferId buffer) const {
  return draft_.plan.buffers[buffer].is_callers() ? alignments_.at(buffer) : widest_vector;
}

/// Whether every thread's pixels are whole aligned vectors of the buffer.
bool MemoryWriter::reads_vectors(const Access& access, bool padding_helps) const {
  const bool whole = draft_.plan.planes[access.plane].size.width % (2 * access.registers) == 0;
  const bool padded = padding_helps && !draft_.plan.buffers[access.buffer].is_callers();
  return (whole || padded) && holds_vectors(access);
}

bool MemoryWriter::holds_vectors(const Access& access) const {
  return alignment(access.buffer) >= std::gcd(access.thread_bytes(), widest_vector);
}

/// The widest vector that divides a thread's pixels and the rows. One of less than a word counts as a byte.
int MemoryWriter::store_vector_bytes(const Access& access) const {
  const graph::Buffer& buffer = draft_.plan.buffers[access.buffer];
  const int bytes = std::gcd(std::gcd(access.thread_bytes(), alignment(access.buffer)),
                             buffer.is_callers() ? static_cast<int>(buffer.shape.row_bytes) : widest_vector);
  return bytes < 4 ? 1 : bytes;
}

std::string MemoryWriter::staging(const Geometry& geometry) {
  const std::string first = draft_.shared_words("staging", geometry.staging_offset);
  return draft_.kernel.define("{} + block.warp() * {}", first, geometry.staging_words);
}

std::string MemoryWriter::source(graph::BufferId buffer) {
  return draft_.arguments.source(buffer, draft_.plan.buffers[buffer].shape);
}

std::string MemoryWriter::reader(graph::BufferId buffer, bool aligned) {
  return draft_.kernel.define("Reader<{}>({})", aligned, source(buffer));
}

std::string MemoryWriter::table(const graph::Taps& taps) {
  return draft_.arguments.constant("TapTable", key_of(&taps), constants_.taps(taps));
}

std::string MemoryWriter::channel(const Access& access, const std::string& words, const std::string& columns) {
  return draft_.body.define("channel<{}, {}>({}, {})", draft_.top(access.plane), access.first_byte, words, columns);
}

}  // namespace framelane::cuda

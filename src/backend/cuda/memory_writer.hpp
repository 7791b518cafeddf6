#pragma once

#include <map>
#include <string>

#include "backend/cuda/constants.hpp"
#include "backend/cuda/draft.hpp"
#include "backend/cuda/geometry.hpp"

namespace framelane::cuda {

inline constexpr int widest_vector = 16;

/// For each of the caller's buffers that a pass touches, the power of two up to 16 that divides its address and stride.
using Alignments = std::map<graph::BufferId, int>;

/// Sets `alignments` for one frame's buffers. It allocates only the first time.
void measure_alignments(const graph::Plan& plan, const graph::Pass& pass, std::span<const PlaneView> buffers,
                        Alignments& alignments);

/// Writes a kernel's loads, gathers, fetches and stores, each in the fastest form that its buffer's alignment allows.
/// Rows count from the strip's first.
class MemoryWriter {
 public:
  MemoryWriter(Draft& draft, const Alignments& alignments, Constants& constants)
      : draft_(draft), alignments_(alignments), constants_(constants) {}

  std::string load(const graph::Stage& stage, int y, Edge border);
  std::string gather(const graph::Stage& stage, int y, const Geometry& geometry);
  std::string fetch(const graph::Stage& stage, int y, const Geometry& geometry);
  void store(const graph::Stage& stage, int y, std::span<const std::string> channels, const Geometry& geometry);

  /// Whether any store, gather or fetch passes through shared memory.
  [[nodiscard]] bool needs_staging() const;

 private:
  /// A plane in the kernel, and the pixels in memory that it comes from or goes to.
  struct Access {
    graph::PlaneId plane;
    graph::BufferId buffer;
    int sample_bytes;
    int pixel_bytes;
    int first_byte;
    int registers;

    [[nodiscard]] int thread_bytes() const { return 2 * registers * pixel_bytes; }
  };

  [[nodiscard]] Access reading(const graph::Load& load, graph::PlaneId plane) const;
  [[nodiscard]] Access writing(const graph::Stage& store) const;

  std::string gather_down(const graph::Gather& gather, const Access& access, int y);
  std::string gather_fine(const graph::Gather& gather, const Access& access, int y);
  std::string gather_quick(const graph::Gather& gather, const Access& access, const Constants::Pairs& pairs, int y);

  // These are in fetch_writer.cpp.
  std::string fetch(const graph::Unpack& unpack, const graph::Stage& stage, int y);
  std::string fetch(const graph::Pack& pack, const graph::Stage& stage, int y);
  std::string fetch(const graph::Pad& pad, const graph::Stage& stage, int y);
  std::string fetch(const graph::Turn& turn, const graph::Stage& stage, int y);
  std::string fetch(const graph::Remap& remap, const graph::Stage& stage, int y);
  std::string fetch(const graph::Median& median, const graph::Stage& stage, int y);
  std::string fetch(const graph::Sum& sum, const graph::Stage& stage, int y);
  std::string fetch(const graph::Flood& flood, const graph::Stage& stage, int y);
  [[nodiscard]] bool samples_singly(const graph::Stage& fetch) const;
  [[nodiscard]] Access fetching(const graph::Stage& fetch) const;
  std::string samples(const graph::Stage& fetch);
  std::string sampled(const graph::Stage& fetch, int y, std::string_view sampler, const std::string& baked,
                      const std::string& operands);

  [[nodiscard]] const graph::Load& load_under(const graph::Stage& stage) const {
    return *graph::load_under(draft_.pass, stage);
  }
  [[nodiscard]] Constants::Pairs pairs_of(const graph::Stage& gather) const;
  [[nodiscard]] bool deals_outputs(const graph::Stage& gather) const;

  [[nodiscard]] int alignment(graph::BufferId buffer) const;
  [[nodiscard]] bool reads_vectors(const Access& access, bool padding_helps) const;
  [[nodiscard]] bool holds_vectors(const Access& access) const;
  [[nodiscard]] int store_vector_bytes(const Access& access) const;

  std::string staging(const Geometry& geometry);
  std::string source(graph::BufferId buffer);
  std::string reader(graph::BufferId buffer, bool aligned);
  std::string table(const graph::Taps& taps);
  std::string channel(const Access& access, const std::string& words, const std::string& columns);

  Draft& draft_;
  const Alignments& alignments_;
  Constants& constants_;
};

}  // namespace framelane::cuda

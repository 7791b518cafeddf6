#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "backend/cuda/schedule.hpp"

namespace framelane::cuda {

/// The tables and histograms of a plan, each put into the kernels' memory once. The plan must outlive it.
class Constants {
 public:
  using Upload = std::function<std::shared_ptr<std::uint8_t>(std::span<const std::byte>)>;

  struct Pairs {
    kernels::PairTable table;
    /// How many neighbouring outputs read one window.
    int sharing;
  };

  struct Jpeg {
    const kernels::JpegTables* tables;
    kernels::JpegLedger ledger;
    const unsigned* header;
    int header_bytes;
  };

  explicit Constants(Upload upload) : upload_(std::move(upload)) {}

  const int* table(const std::vector<int>& entries);
  const kernels::MapEntry* map(const std::vector<kernels::MapEntry>& entries);
  kernels::TapTable taps(const graph::Taps& taps);
  /// For a source `width` pixels wide, of `step` bytes each, and threads of `pixels` outputs.
  Pairs pairs(const graph::Taps& taps, int width, int step, int pixels);
  unsigned* counts(const graph::Reduce& reduce, graph::Depth depth);
  Jpeg jpeg(const graph::Encode& encode, Size size, const kernels::JpegShape& shape);

 private:
  template <class Entry>
  Entry* keep(const std::vector<Entry>& entries);
  template <class Entry>
  const Entry* keep_once(const std::vector<Entry>& entries);

  Upload upload_;
  std::vector<std::shared_ptr<std::uint8_t>> memory_;
  std::map<const void*, void*> uploaded_;
  std::map<std::tuple<const graph::Taps*, int, int, int>, Pairs> pairs_;
  std::map<const graph::Encode*, Jpeg> jpegs_;
};

}  // namespace framelane::cuda

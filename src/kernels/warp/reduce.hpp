// Reductions. Each block adds what it has measured to `totals`, which has a word for each level that a plane can hold
// and one more, all zero between frames. The last block to finish writes the result. The whole block makes a reduction
// and calls `finish`, and gives it 256 words of shared memory.

/// The whole block calls it, once its totals are added. It is true in the first warp of the last block to do so.
inline bool ends_the_grid(Word* finished_blocks) {
  __threadfence();
  __syncthreads();
  if (threadIdx.y != 0) return false;
  const Word last = gridDim.x * gridDim.y - 1;
  const Word finished = lane() == 0 ? atomicInc(finished_blocks, last) : 0;
  if (__shfl_sync(whole_warp, finished, 0) != last) return false;
  __threadfence();
  return true;
}

/// Counts a plane's levels and chooses one. Bytes are counted in shared memory first.
template <class Op, int Top>
class Split {
 public:
  Split(Word* totals, Byte* result, Word* shared)
      : totals_(totals), level_(reinterpret_cast<int*>(result)), counts_(local ? shared : totals) {
    if constexpr (local) {
      for (int i = thread_in_block(); i < levels; i += threads_in_block()) counts_[i] = 0;
      __syncthreads();
    }
  }

  template <int N>
  void count(const Place& place, int dy, const Row<Top, N>& row) const {
    if (!place.owns_columns() || !place.owns_row(dy)) return;
#pragma unroll
    for (int i = 0; i < N; ++i) {
      const Wide values = widened(row[i]);
      if (place.x + i < place.width) atomicAdd(counts_ + values.first, 1U);
      if (place.x + i + N < place.width) atomicAdd(counts_ + values.second, 1U);
    }
  }

  void finish() const {
    if constexpr (local) {
      __syncthreads();
      for (int i = thread_in_block(); i < levels; i += threads_in_block()) {
        if (counts_[i] != 0) atomicAdd(totals_ + i, counts_[i]);
      }
    }
    if (ends_the_grid(totals_ + levels)) choose_level();
  }

 private:
  static constexpr int levels = Top + 1;
  static constexpr bool local = Top == 255;

  /// Each lane scores one run of levels, and leaves its counts at zero for the next frame.
  void choose_level() const {
    constexpr int run = levels / warp_size;
    const int first = lane() * run;
    Word* const counts = totals_;
    const auto add = [&](Tally tally, int level) {
      const long long count = __ldcg(counts + level);
      return Tally{tally.count + count, tally.sum + count * level};
    };
    Tally own{};
#pragma unroll 8
    for (int i = 0; i < run; ++i) own = add(own, first + i);

    Tally through = own;
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const Tally earlier{__shfl_up_sync(whole_warp, through.count, distance),
                          __shfl_up_sync(whole_warp, through.sum, distance)};
      if (lane() >= distance) through = {through.count + earlier.count, through.sum + earlier.sum};
    }
    const Tally all{__shfl_sync(whole_warp, through.count, warp_size - 1),
                    __shfl_sync(whole_warp, through.sum, warp_size - 1)};

    Tally low{through.count - own.count, through.sum - own.sum};
    double best_score = -1;
    int best = 0;
#pragma unroll 8
    for (int i = 0; i < run; ++i) {
      low = add(low, first + i);
      const double score = Op::score(low, all);
      best = score > best_score ? first + i : best;
      best_score = score > best_score ? score : best_score;
    }
    for (int i = 0; i < run; ++i) counts[first + i] = 0;
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const double later_score = __shfl_down_sync(whole_warp, best_score, distance);
      const int later = __shfl_down_sync(whole_warp, best, distance);
      best = later_score > best_score ? later : best;
      best_score = later_score > best_score ? later_score : best_score;
    }
    if (lane() == 0) *level_ = best;
  }

  Word* totals_;
  int* level_;
  Word* counts_;
};

/// Adds up each plane. A block's sums fit 32 bits.
template <class Op, int Top>
class Summation {
 public:
  Summation(Word* totals, Byte* result, Word* shared) : totals_(totals), result_(result), block_sums_(shared) {
    if (thread_in_block() < Op::inputs) block_sums_[thread_in_block()] = 0;
    __syncthreads();
  }

  template <class... Rows>
  void count(const Place& place, int dy, const Rows&... rows) const {
    if (!place.owns_columns() || !place.owns_row(dy)) return;
    Word* sum = sums_;
    ((*sum++ += sum_of(filled_outside(rows, place, dy, 0))), ...);
  }

  void finish() const {
#pragma unroll
    for (int i = 0; i < Op::inputs; ++i) {
      Word sum = sums_[i];
      for (int distance = warp_size / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(whole_warp, sum, distance);
      if (lane() == 0) atomicAdd(block_sums_ + i, sum);
    }
    __syncthreads();
    auto* const totals = reinterpret_cast<Total*>(totals_);
    if (const int i = thread_in_block(); i < Op::inputs) atomicAdd(totals + i, Total{block_sums_[i]});
    if (!ends_the_grid(totals_ + Top + 1) || lane() != 0) return;
    Total sums[Op::inputs];
    for (int i = 0; i < Op::inputs; ++i) {
      sums[i] = __ldcg(totals + i);
      totals[i] = 0;
    }
    *reinterpret_cast<decltype(Op::params(sums))*>(result_) = Op::params(sums);
  }

 private:
  using Total = unsigned long long;

  template <int N>
  static Word sum_of(const Row<Top, N>& row) {
    Wide sum{};
#pragma unroll
    for (int i = 0; i < N; ++i) sum = sum + widened(row[i]);
    return sum.first + sum.second;
  }

  Word* totals_;
  Byte* result_;
  Word* block_sums_;
  /// A kernel's values are all const.
  mutable Word sums_[Op::inputs] = {};
};
